// Adds one seeded rule at a time to a page, within a random range of widths, and says whether the layout checks find it.
//
//   npm install --prefix benches/mutations
//   node benches/mutations/widths.mjs SITE PICTURES [--changes 16] [--seed 1] [--page index.html] [--pick 3,7]
//
// Not every rule breaks a layout. Judge that from the picture of each, before and after, in the folder PICTURES.
// SITEGAUGE and CHROME name the two programs.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { seed, shuffled } from "./changes.mjs";

const text = (/** @type {string} */ value) => ({ type: "string", default: value });
const {
  values: flags,
  positionals: [site, pictures],
} = parseArgs({ allowPositionals: true, options: { changes: text("16"), seed: text("1"), page: text("index.html"), pick: text("") } });
if (!pictures) throw new Error("give a site's folder, and a folder for the pictures");
const copy = mkdtempSync(join(tmpdir(), "sitegauge-widths-"));
process.on("exit", () => rmSync(copy, { recursive: true }));
cpSync(site, copy, { recursive: true, dereference: true });
mkdirSync(pictures, { recursive: true });
seed(Number(flags.seed));
const file = join(copy, flags.page);
const markup = readFileSync(file, "utf8");

/**
 * @typedef {{selector: string, width: number, height: number, lines: number, isBlock: boolean}} Text An element with words of its own.
 * @type {Record<string, (text: Text, width: number) => string | false>}
 */
const RULES = {
  nowrap: (it) => it.lines > 1 && "white-space: nowrap",
  low: (it) => it.lines > 1 && it.isBlock && `height: ${it.height * 0.3}px`,
  cut: (it) => it.lines > 1 && it.isBlock && `height: ${it.height * (1 - 0.5 / it.lines)}px; overflow: hidden`,
  tight: (it) => it.lines > 1 && "line-height: 0.4",
  narrow: (it) => `display: block; width: ${it.width / 2}px; white-space: nowrap; overflow: hidden`,
  wide: (it, width) => it.isBlock && `min-width: ${width + 300}px`,
  pulled: (it) => it.isBlock && `position: relative; top: ${-it.height / it.lines - 12}px`,
  loose: (it) => it.isBlock && "position: absolute",
};

/** Runs in the page. @returns {Text[]} */
function texts() {
  const path = (/** @type {Element} */ it) =>
    it === document.body
      ? "body"
      : `${path(it.parentElement)} > :nth-child(${[...it.parentElement.children].indexOf(it) + 1})`;
  const hasWords = (/** @type {Element} */ it) =>
    [...it.childNodes].some((node) => node.data?.trim().length > 8 && node instanceof Text);
  return [...document.querySelectorAll("body *")].filter(hasWords).flatMap((element) => {
    const range = new Range();
    range.selectNodeContents(element);
    const { width, height, left } = range.getBoundingClientRect();
    const shows =
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && element.offsetWidth > 20;
    const lines = new Set([...range.getClientRects()].map((line) => Math.round(line.bottom / 10))).size;
    const isBlock = getComputedStyle(element).display !== "inline";
    return shows && left >= 0 && left < innerWidth ? { selector: path(element), width, height, lines, isBlock } : [];
  });
}

function failures() {
  const flags = ["--offline", "--no-history", "--format=json", "--only=layout.overlap,layout.clipped,layout.overflow"];
  const job = ["audit", file, "--root", copy, "--out", join(copy, ".out"), ...flags];
  const { stdout } = spawnSync(process.env.SITEGAUGE ?? "sitegauge", job, { encoding: "utf8" });
  return JSON.parse(stdout).findings.filter((/** @type {any} */ finding) => finding.status === "fail");
}

const holdsAt = (/** @type {any} */ finding, /** @type {number} */ width) =>
  finding.widths?.some(([from, to]) => from <= width && width <= to);

const browser = await chromium.launch({ executablePath: process.env.CHROME });
const known = failures();
const starts = Array.from({ length: 28 }, (_, step) => 320 + step * 37);
for (let number = 0; number < Number(flags.changes); number++) {
  const [kind, ruleFor] = Object.entries(RULES)[number % Object.keys(RULES).length];
  const [from] = shuffled(starts);
  const width = from + 60;
  writeFileSync(file, markup);
  const page = await browser.newPage({ viewport: { width, height: 700 } });
  await page.route("**", (route) => {
    const { host, pathname } = new URL(route.request().url());
    const path = join(copy, decodeURIComponent(pathname));
    return host === "localhost" && existsSync(path) ? route.fulfill({ path }) : route.abort();
  });
  await page.goto(`http://localhost/${flags.page}`);
  const chosen = shuffled(await page.evaluate(texts)).find((it) => ruleFor(it, width));
  if (chosen && (!flags.pick || flags.pick.split(",").includes(String(number)))) {
    const rule = `${ruleFor(chosen, width).replaceAll(";", " !important;")} !important`;
    const sheet = `@media (min-width: ${from}px) and (max-width: ${from + 120}px) { ${chosen.selector} { ${rule} } }`;
    await page.locator(chosen.selector).evaluate((it) => it.scrollIntoView({ block: "center", behavior: "instant" }));
    const { y } = await page.locator(chosen.selector).boundingBox();
    const clip = { x: 0, y: Math.max(0, Math.min(y - 70, 480)), width, height: 220 };
    await page.screenshot({ path: join(pictures, `${number}-before.png`), clip, animations: "disabled" });
    await page.addStyleTag({ content: sheet });
    await page.screenshot({ path: join(pictures, `${number}-after.png`), clip, animations: "disabled" });
    writeFileSync(file, markup.replace("</head>", `<style>${sheet}</style></head>`));
    const isNew = (/** @type {any} */ it) =>
      !known.some((old) => old.fingerprint === it.fingerprint && holdsAt(old, width) && old.actual === it.actual);
    const found = failures().filter((it) => holdsAt(it, width) && isNew(it));
    console.log(number, kind, width, found.map((it) => it.check).join(" ") || "nothing");
  }
  await page.close();
}
await browser.close();
