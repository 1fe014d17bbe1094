// Makes one visible change to a site at a time. Counts how often `sitegauge compare` and odiff notice it, and how
// often sitegauge names the changed line first.
//
//   npm install --prefix benches/mutations
//   node benches/mutations/run.mjs SITE FILE… [--changes 25] [--seed 1] [--page index.html] [--serve CMD] [--cookie A=B]
//
// Each FILE is a style sheet or a script in the site's folder; the page's pictures and fonts are changed too. If the
// page links a sheet's `.min.css` twin, the copy links the readable one. Whether a change is visible is decided without
// sitegauge, by the browser's own screenshots. SITEGAUGE and CHROME name the two programs.

import { execFile, execSync, spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { compare as odiff } from "odiff-bin";
import { chromium } from "playwright-core";
import { ofFiles, ofScript, ofSheet, seed, shuffled } from "./changes.mjs";

const text = (/** @type {string} */ value) => ({ type: "string", default: value });
const {
  values: flags,
  positionals: [folder, ...files],
} = parseArgs({
  allowPositionals: true,
  options: {
    changes: text("25"),
    seed: text("1"),
    page: text("index.html"),
    serve: text("python3 -u -m http.server 0 --bind 127.0.0.1"),
    cookie: { type: "string", multiple: true, default: [] },
  },
});
if (!files.length) throw new Error("give a site's folder, and style sheets or scripts in it");
const WIDTHS = [
  [1440, 900],
  [768, 1024],
  [375, 812],
];
const site = realpathSync(folder);
const work = mkdtempSync(join(tmpdir(), "sitegauge-mutations-"));
process.on("exit", () => rmSync(work, { recursive: true }));
seed(Number(flags.seed));

/** Serves a copy of the site, and gives the page's address. @param {string} name */
async function serve(name) {
  const copy = join(work, name);
  // Links are followed, or a change to the copy would reach the original.
  cpSync(site, copy, { recursive: true, dereference: true, filter: (path) => path !== join(site, "node_modules") });
  if (existsSync(join(site, "node_modules"))) symlinkSync(join(site, "node_modules"), join(copy, "node_modules"));
  const page = join(copy, flags.page);
  for (const sheet of flags.page.endsWith(".html") ? files : [])
    writeFileSync(page, readFileSync(page, "utf8").replace(sheet.replace(/\.css$/, ".min.css"), sheet));
  const server = spawn(`exec ${flags.serve}`, {
    shell: true,
    cwd: copy,
    stdio: ["pipe", "pipe", "ignore"],
    env: { ...process.env, NO_COLOR: "1" },
  });
  process.prependListener("exit", () => server.kill());
  const root = await new Promise((resolve) =>
    server.stdout.on("data", (said) => /http:\S+\//.test(said) && resolve(/http:\S+\//.exec(said)[0])),
  );
  return new URL(flags.page, root).href;
}
const [actual, reference] = [await serve("actual"), await serve("reference")];
const executablePath =
  process.env.CHROME ?? execSync("command -v chromium-headless-shell", { encoding: "utf8" }).trim();
const browser = await chromium.launch({
  executablePath,
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});

/** @param {string} url @param {number[]} size @param {boolean} hover With it, `:hover` holds on every element. */
async function open(url, [width, height], hover = false) {
  const page = await browser.newPage({ viewport: { width, height } });
  await page
    .context()
    .addCookies(flags.cookie.map((pair) => ({ name: pair.split("=")[0], value: pair.split("=")[1], url })));
  if (hover)
    await page.route(/127\.0\.0\.1.*\.css/, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: (await response.text()).replaceAll(":hover", ":not(.never)") });
    });
  await page.goto(url, { waitUntil: "networkidle" });
  return page;
}

/** The whole page, once two screenshots in a row agree. @param {Parameters<typeof open>} args */
async function picture(...args) {
  const page = await open(...args);
  const take = () => page.screenshot({ fullPage: true, animations: "disabled" });
  let [last, next] = [await take(), await take()];
  for (let tries = 0; tries < 20 && !last.equals(next); tries++) [last, next] = [next, await take()];
  await page.close();
  return next;
}

const originals = new Map();
/** Whether any pixel differs, and whether odiff says so with its defaults, which it can only for a page at rest. */
async function look(hover = false) {
  let isVisible = false;
  for (const size of hover ? WIDTHS.slice(0, 1) : WIDTHS) {
    const key = `${size} ${hover}`;
    if (!originals.has(key)) originals.set(key, await picture(reference, size, hover));
    const pair = [originals.get(key), await picture(actual, size, hover)];
    if (pair[0].equals(pair[1])) continue;
    isVisible = true;
    const [before, after] = pair.map(
      (png, side) => (writeFileSync(join(work, `${side}.png`), png), join(work, `${side}.png`)),
    );
    if (!hover && !(await odiff(before, after, join(work, "difference.png"))).match)
      return { isVisible, odiffSees: true };
  }
  return { isVisible, odiffSees: false };
}

async function compare() {
  const cookies = flags.cookie.flatMap((pair) => ["--cookie", pair]);
  const args = [
    "compare",
    actual,
    reference,
    "--root",
    join(work, "actual"),
    ...cookies,
    "--offline",
    "--format=json",
    "--fail-on=never",
    "--out",
    join(work, "out"),
  ];
  return JSON.parse(
    (await promisify(execFile)(process.env.SITEGAUGE ?? "target/release/sitegauge", args, { maxBuffer: 1 << 28 }))
      .stdout,
  );
}

// Most of a framework's rules match nothing on the page, and are not worth a screenshot.
const page = await open(reference, WIDTHS[0]);
const loaded = await page.evaluate(() =>
  performance.getEntriesByType("resource").map(({ name }) => decodeURI(new URL(name).pathname).slice(1)),
);
const all = [
  ...files.flatMap((file) => (file.endsWith(".css") ? ofSheet : ofScript)(site, file)),
  ...ofFiles(
    site,
    [...new Set(loaded)].filter((file) => existsSync(join(site, file))),
  ),
];
const isUsed = await page.evaluate(
  (selectors) =>
    selectors.map(
      (selector) =>
        CSS.supports(`selector(:is(${selector}))`) &&
        [...document.querySelectorAll(`:is(${selector})`)].some((element) => element.checkVisibility()),
    ),
  all.map(({ selector = "*" }) => selector.replace(/:hover|::?(before|after)/g, "")),
);
await page.close();
const used = shuffled(all.filter((_, index) => isUsed[index]));
const pools = [...new Set(all.map(({ kind }) => kind))].map((kind) =>
  used.filter((change) => change.kind === kind).slice(0, 8),
);

const unchanged = [];
for (let round = 0; round < 3; round++) unchanged.push([(await compare()).score < 100, (await look()).odiffSees]);
const results = [];
for (let turn = 0; results.length < Number(flags.changes) && pools.some((pool) => pool.length); turn++) {
  const pool = pools[turn % pools.length];
  for (let isVisible = false; !isVisible && pool.length;) {
    const change = pool.pop();
    const file = join(work, "actual", change.file);
    const original = readFileSync(file);
    writeFileSync(file, change.content);
    const seen = await look(change.hover);
    const { mismatches, score, masked = [] } = seen.isVisible ? await compare() : {};
    isVisible = seen.isVisible;
    // A chart may be caught in the middle of a move, so a miss counts only if the change shows in every look.
    for (let again = 0; again < 4 && isVisible && score === 100; again++) {
      originals.clear();
      isVisible = (await look(change.hover)).isVisible;
    }
    if (isVisible) {
      const source = mismatches[0]?.source;
      const isNamed = change.line && source?.file === change.file && source.line === change.line;
      results.push({ ...seen, isMissed: score === 100, hasLine: !!change.line, isNamed });
      const verdict = score === 100 ? "MISSED" : isNamed ? "named" : change.line ? "NOT NAMED" : "seen";
      console.log(
        `${verdict}, ${mismatches.length} mismatches${seen.odiffSees ? "" : ", odiff missed"}: ${change.kind} ${change.file}:${change.line ?? ""} ${change.told}`,
      );
      if (masked.length) console.log(`       masked: ${masked.map(({ element }) => element)}`);
      for (const other of mismatches.slice(isNamed ? 1 : 0, 3))
        console.log(
          `       ${other.target.element} ${other.property}: ${other.expected} → ${other.actual} at ${other.source?.file}:${other.source?.line}`,
        );
    }
    writeFileSync(file, original);
  }
}
const count = (/** @type {any[]} */ list, /** @type {(item: any) => unknown} */ test) => list.filter(test).length;
console.log(
  `${results.length} changes: sitegauge missed ${count(results, (it) => it.isMissed)}, odiff ${count(results, (it) => !it.odiffSees)}`,
);
console.log(
  `the line was named first for ${count(results, (it) => it.isNamed)} of ${count(results, (it) => it.hasLine)}`,
);
console.log(
  `false alarms in ${unchanged.length} runs: sitegauge ${count(unchanged, (it) => it[0])}, odiff ${count(unchanged, (it) => it[1])}`,
);
await browser.close();
process.exit();
