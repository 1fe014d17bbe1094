// Changes one declaration of a real site's style sheet at a time, and counts how often `sitegauge compare` names
// that very line first.
//
//   node benches/compare-mutations.mjs SITE_FOLDER STYLESHEET [--changes 25] [--seed 1] [--page index.html]
//
// STYLESHEET is relative to the folder and has one declaration a line. If the page links its `.min.css` twin, the
// copy links the readable one. Whether a change is visible is decided without sitegauge: by the browser's own
// screenshots. SITEGAUGE and CHROME name the two programs.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs, promisify } from "node:util";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { changes: { type: "string", default: "25" }, seed: { type: "string", default: "1" }, page: { type: "string", default: "index.html" } },
});
if (positionals.length !== 2) throw new Error("give a site folder and a style sheet in it");
const [site, sheet] = positionals;
const sitegauge = process.env.SITEGAUGE ?? "target/release/sitegauge";
const chrome = process.env.CHROME ?? "chromium-headless-shell";
const run = (program, args) => promisify(execFile)(program, args, { maxBuffer: 1 << 28 });

let state = Number(flags.seed);
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];

const LENGTH = /(?<![\w#.])(\d*\.?\d+)(px|rem|em)\b/;
const COLOR = /#[0-9a-f]{3,6}\b|rgba?\([^)]*\)|\b(white|black)\b/i;
const longer = (value, pixels) => value.replace(LENGTH, (_, number, unit) => `${+(Number(number) + (unit === "px" ? pixels : pixels / 16)).toFixed(4)}${unit}`);
const recolored = (value) => value.replace(COLOR, pick(["#c2185b", "#00796b", "#6a1b9a", "#ef6c00"]));
const retyped = (value, property) =>
  ({ "font-weight": parseInt(value) >= 600 ? "400" : "700", "font-family": "monospace", "text-transform": value.includes("upper") ? "none" : "uppercase" })[property] ??
  (LENGTH.test(value) ? longer(value, 4) : value.replace(/[\d.]+/, (number) => String(+(number * 1.3).toFixed(2))));

/** For each kind of change: the declarations that it suits, and the new value. */
const KINDS = {
  spacing: [({ property, plain }) => plain && /^(margin|padding|gap)/.test(property), (value) => longer(value, pick([6, 12, 20]))],
  size: [({ property, plain }) => plain && /^((min-|max-)?(width|height)|border-radius)$/.test(property), (value) => longer(value, pick([10, 24]))],
  color: [({ property, plain }) => plain && /color$|^background|^border(-\w+)?$/.test(property), recolored],
  type: [({ property, plain }) => plain && /^(font-(size|weight|family)|line-height|letter-spacing|text-transform)$/.test(property), retyped],
  hover: [({ property, hover }) => hover && /color$|^background/.test(property), recolored],
  breakpoint: [({ media, hover }) => media && !hover, (value) => (LENGTH.test(value) ? longer(value, 12) : value.replace(/[\d.]+%/, (share) => `${parseFloat(share) * 0.8}%`))],
};

/** The declarations of style rules, each with its line, selector and media condition. */
function declarations(lines) {
  const [found, blocks] = [[], []];
  let prelude = "";
  lines.forEach((text, index) => {
    const declared = /^\s*([a-z][\w-]*):\s*(.+?)(\s*!important)?;\s*$/.exec(text);
    if (declared && !blocks.some((block) => /^@(?!media)|print|reduced/.test(block))) {
      const [selector, media] = [blocks.at(-1) ?? "", blocks.find((block) => block.startsWith("@media"))];
      const hover = selector.includes(":hover");
      found.push({ index, property: declared[1], value: declared[2], selector, media, hover, plain: !media && !/:(hover|focus|active)/.test(selector) });
    }
    if (text.trimEnd().endsWith("{")) blocks.push((prelude + text).replace("{", "").trim());
    if (text.trim() === "}") blocks.pop();
    prelude = text.trimEnd().endsWith(",") ? prelude + text.trim() : "";
  });
  return found;
}

const work = mkdtempSync(join(tmpdir(), "sitegauge-mutations-"));
process.on("exit", () => rmSync(work, { recursive: true }));
const [actual, reference, oracle] = ["actual", "reference", "oracle"].map((name) => join(work, name));
const page = readFileSync(join(site, flags.page), "utf8").replace(sheet.replace(/\.css$/, ".min.css"), sheet);
for (const copy of [actual, reference, oracle]) {
  // Links are followed, or a change to the copy would reach the original.
  cpSync(realpathSync(site), copy, { recursive: true, dereference: true });
  writeFileSync(join(copy, flags.page), page);
}
const lines = readFileSync(join(site, sheet), "utf8").split("\n");
const all = declarations(lines);

/** Runs the browser alone, offline, on the page without its scripts, whose charts never draw the same twice. */
function browse(css, extra, ...args) {
  writeFileSync(join(oracle, sheet), css);
  writeFileSync(join(oracle, flags.page), page.replace(/<script[^]*?<\/script>/g, "").replace(/<link[^>]*\/\/[^>]*>/g, "") + extra);
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return run(chrome, [...asRoot, "--host-resolver-rules=MAP * ~NOTFOUND", ...args, pathToFileURL(join(oracle, flags.page)).href]);
}

/** A digest of the page at a width. For a hover change, `:hover` holds on every element. */
async function picture(css, width, hover) {
  const file = join(work, "picture.png");
  // The window is as tall as the page, so lengths in `vh` are pinned to a real screen's.
  const pinned = css.replace(/([\d.]+)vh/g, (_, share) => `${share * 9}px`).replaceAll(":hover", hover ? ":not(.never)" : ":hover");
  const still = "<style>*, ::before, ::after { transition: none !important }</style>";
  await browse(pinned, still, `--window-size=${width},${width > 400 ? 4000 : 7000}`, `--screenshot=${file}`);
  return createHash("sha1").update(readFileSync(file)).digest("hex");
}

const originals = new Map();
async function isVisible(css, { hover, media = "" }) {
  const bound = (name, otherwise) => Number(new RegExp(`${name}-width: *([\\d.]+)px`).exec(media)?.[1] ?? otherwise);
  const widths = media ? [1440, 768, 375].filter((width) => width >= bound("min", 0) && width <= bound("max", width)) : [1440];
  for (const width of widths) {
    const key = `${width} ${hover}`;
    if (!originals.has(key)) originals.set(key, await picture(lines.join("\n"), width, hover));
    if ((await picture(css, width, hover)) !== originals.get(key)) return true;
  }
  return false;
}

// Most of a framework's rules match nothing on the page, and are not worth a screenshot.
const selectors = all.map(({ selector }) => selector.replace(/:hover|::?(before|after)/g, ""));
const probe = `<script>const shown = (selector) => { try { return [...document.querySelectorAll(selector)].some((element) => element.checkVisibility()) } catch { return false } };
document.title = "used:" + ${JSON.stringify(selectors)}.map((selector) => Number(shown(selector))).join("")</script>`;
const used = /used:([01]+)/.exec((await browse(lines.join("\n"), probe, "--window-size=1440,900", "--dump-dom")).stdout)[1];
const pools = Object.entries(KINDS).map(([kind, [suits, change]]) => ({ kind, change, open: all.filter((found, at) => used[at] === "1" && suits(found)) }));

const results = [];
for (let turn = 0; results.length < Number(flags.changes) && pools.some((pool) => pool.open.length); turn++) {
  const { kind, change, open } = pools[turn % pools.length];
  while (open.length) {
    const [target] = open.splice(Math.floor(random() * open.length), 1);
    const value = change(target.value, target.property);
    const changed = lines[target.index].replace(/(:\s*)(.+?)(\s*!important)?;/, (_, colon, _old, important = "") => `${colon}${value}${important};`);
    const css = lines.with(target.index, changed).join("\n");
    if (value === target.value || !(await isVisible(css, target))) continue;
    writeFileSync(join(actual, sheet), css);
    const args = ["compare", join(actual, flags.page), join(reference, flags.page), "--offline", "--format", "json", "--fail-on", "never", "--out", join(work, "out")];
    const { mismatches } = JSON.parse((await run(sitegauge, args)).stdout);
    const [first] = mismatches;
    const hit = first?.source?.file === sheet && first.source.line === target.index + 1;
    results.push({ hit, count: mismatches.length });
    console.log(`${hit ? "hit " : "MISS"} ${mismatches.length} ${kind} line ${target.index + 1}: ${target.selector.slice(0, 50)} { ${target.property}: ${target.value.slice(0, 30)} → ${value} }`);
    for (const other of mismatches.slice(hit ? 1 : 0, 4)) {
      console.log(`       ${other.target.element} ${other.property}: ${other.expected} → ${other.actual} at line ${other.source?.line} (${other.viewports})`);
    }
    break;
  }
}
const counts = results.map((result) => result.count).sort((a, b) => a - b);
console.log(`${results.filter((result) => result.hit).length} of ${results.length} named first; median ${counts[counts.length >> 1]} mismatches, most ${counts.at(-1)}`);
