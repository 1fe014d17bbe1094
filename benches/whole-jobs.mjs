// Measures the release binary from outside, on Linux. docs/performance.md has the figures.
//
//   node benches/whole-jobs.mjs speed FOLDER      each job as a multiple of the browser taking one screenshot
//   node benches/whole-jobs.mjs elements          static checks on generated pages of 2,000 and 20,000 elements
//   node benches/whole-jobs.mjs growth [KIND…]    whole audits of sites with ever more frames, states, forms, routes or rows
//   node benches/whole-jobs.mjs app [NAME…]       crawls of the applications in tests/apps: bugs found, false failures and cost
//   node benches/whole-jobs.mjs crawl FOLDER N…   a static crawl of N pages
//
// It exits with 1 if ten times the size costs over twelve times the CPU, or a crawl takes sitegauge over 400 MB.
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINARY = process.env.SITEGAUGE ?? join(import.meta.dirname, "../target/release/sitegauge");
const STATIC = ["--only", "text.contrast,a11y.name,a11y.image-alt,a11y.headings,a11y.landmarks", "--viewport", "desktop"];
const ROUNDS = 3;
const MOST_GROWTH = 12;
const MOST_MEGABYTES = 400;
const scratch = mkdtempSync(join(tmpdir(), "sitegauge-bench-"));

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** A file under /proc, or nothing if its process has just ended. @param {string} path */
function proc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** @param {string} text @param {string} field */
const megabytes = (text, field) => Number(text.match(new RegExp(`^${field}:\\s+(\\d+)`, "m"))?.[1] ?? 0) / 1024;

/** The proportional memory of every other process in a session. @param {number} leader */
function browserMemory(leader) {
  const inSession = (/** @type {string} */ id) => Number(proc(`${id}/stat`).split(") ").at(-1).split(" ")[3]) === leader;
  const others = readdirSync("/proc").filter((id) => Number(id) && Number(id) !== leader && inSession(id));
  return others.reduce((sum, id) => sum + megabytes(proc(`${id}/smaps_rollup`), "Pss"), 0);
}

/** @param {string} program @param {string[]} args @param {number} sampleMs How often memory is read, which costs CPU; 0 for never. */
async function measure(program, args, sampleMs = 0) {
  const started = performance.now();
  const child = spawn(program, args, { detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const result = { seconds: 0, own: 0, browser: /** @type {number[]} */ ([]), output: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (result.output += text));
  const sample = () => {
    result.own = Math.max(result.own, megabytes(proc(`${child.pid}/status`), "VmHWM"));
    result.browser.push(browserMemory(child.pid));
  };
  const sampling = sampleMs ? setInterval(sample, sampleMs) : undefined;
  await once(child, "close");
  clearInterval(sampling);
  return { ...result, seconds: (performance.now() - started) / 1000 };
}

/** @param {string[]} args @param {number} sampleMs How often memory is read, which costs CPU; 0 for never. */
async function job(args, sampleMs = 0) {
  const run = await measure(BINARY, [...args, "--engine", "cdp", "--format", "json", "--offline", "--out", scratch], sampleMs);
  const report = JSON.parse(run.output);
  if (report.complete === false) throw new Error(`an incomplete run: ${report.warnings}`);
  return { ...run, report };
}

/** @param {string} folder */
async function speed(folder) {
  const server = spawn("python3", ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", folder], { stdio: ["ignore", "pipe", "ignore"] });
  const url = `${String((await once(server.stdout, "data"))[0]).match(/http:\S+\//)[0]}index.html`;
  const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
  const floor = [...asRoot, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1440,900", `--screenshot=${scratch}/floor.png`, url];
  const jobs = { static: ["audit", url, ...STATIC, "--no-explore"], audit: ["audit", url, "--no-explore"], explore: ["audit", url], compare: ["compare", url, url], tokens: ["tokens", url] };
  try {
    for (const [name, args] of Object.entries(jobs)) {
      const [times, ratios] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        times.push((await job(args)).seconds);
        ratios.push(times[round] / (await measure("chromium-headless-shell", floor)).seconds);
      }
      console.log(`${name}: ${median(times).toFixed(2)} s, ${median(ratios).toFixed(1)} floors`);
    }
  } finally {
    server.kill();
  }
}

async function elements() {
  for (const count of [2000, 20000]) {
    const card = (/** @type {unknown} */ _, /** @type {number} */ at) => `<article><h2>Plot ${at}</h2><p>Beans and <b>peas</b>.</p><a href="#top">Visit plot ${at}</a></article>`;
    const page = join(scratch, `${count}.html`);
    writeFileSync(page, `<!doctype html><html lang="en"><title>Plots</title><main><h1>Plots</h1>${Array.from({ length: count / 5 }, card).join("")}</main>`);
    const { seconds, own, browser } = await job(["audit", page, ...STATIC], 200);
    console.log(`${count} elements: ${seconds.toFixed(2)} s, sitegauge ${own.toFixed(0)} MB, browser ${Math.max(...browser).toFixed(0)} MB`);
  }
}

/** For each kind of page: its sizes, and its body at a size. @type {Record<string, [number[], (count: number) => string]>} */
const GROWING = {
  frames: [[5, 50], (count) => repeat(count, (at) => `<iframe title="Plot ${at}" srcdoc="<button onclick=&quot;this.after('Booked')&quot;>Book ${at}</button>"></iframe>`)],
  states: [[5, 50], (count) => repeat(count, (at) => `<p><button onclick="d${at}.showModal()">Plot ${at}</button></p><dialog id="d${at}" aria-label="Plot ${at}"><p>Beans in row ${at}</p><button onclick="d${at}.close()">Close</button></dialog>`)],
  forms: [[3, 30], (count) => repeat(count, (at) => `<form aria-label="${word(at)}" method="post"><label>${word(at)} <input name="${word(at)}" required></label><button>Save</button></form>`)],
  // Only the first route lists the others, so that those stay the same size.
  routes: [[5, 50], (count) => `<div id="list">${repeat(count - 1, (at) => `<p><a href="#/${word(at)}">Plot ${word(at)}</a>`)}</div><p id="shown"></p>
    <button onclick="shown.append('!')">Water</button><script>if (location.hash) list.remove(); shown.append(location.hash)</script>`],
  rows: [[1000, 10000], (count) => `<table><tr><th>Plot<th>Action${repeat(count, (at) => `<tr><td>Plot ${at}<td><button onclick="this.textContent='Watered'">Water ${at}</button>`)}</table>`],
};

/** @param {number} count @param {(at: number) => string} part */
const repeat = (count, part) => Array.from({ length: count }, (_, at) => part(at)).join("");

/** Things that differ in a number alone are taken to be alike, and only a few of those are tried. @param {number} at */
const word = (at) => String.fromCharCode(97 + (at % 26), 97 + Math.floor(at / 26), 110);

/** The seconds for which any core has been busy. A killed browser's own count is lost, so this needs an idle machine. */
function busySeconds() {
  const [user, nice, system] = proc("stat").split(/\s+/).slice(1).map(Number);
  return (user + nice + system) / 100;
}

/** @param {string} name @param {string[]} args */
async function tellCost(name, args) {
  const before = busySeconds();
  const { seconds, own, browser, report } = await job(args, 1000);
  const operated = report.pages.reduce((sum, page) => sum + (page.coverage?.operated ?? 0), 0);
  const memory = `sitegauge ${own.toFixed(0)} MB, browser ${Math.max(0, ...browser).toFixed(0)} MB`;
  const cpu = busySeconds() - before;
  console.log(`${name}: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} CPU s, ${report.pages.length} pages, ${operated} controls, ${report.counts.fail} failures, ${memory}`);
  return { cpu, findings: report.findings };
}

/** @param {string[]} kinds */
async function growth(...kinds) {
  for (const kind of kinds.length ? kinds : Object.keys(GROWING)) {
    const [sizes, body] = GROWING[kind];
    const costs = [];
    for (const size of sizes) {
      const page = join(scratch, "growing.html");
      writeFileSync(page, `<!doctype html><html lang="en"><title>Plots</title><meta name="viewport" content="width=device-width"><style>button{padding:12px}</style><main><h1>Plots</h1>${body(size)}</main>`);
      costs.push((await tellCost(`${size} ${kind}`, ["audit", page, "--crawl"])).cpu);
    }
    console.log(`ten times the ${kind} cost ${(costs[1] / costs[0]).toFixed(1)} times as much`);
    if (costs[1] > costs[0] * MOST_GROWTH) process.exitCode = 1;
  }
}

/** Whether a failure is that of an entry in `bugs.json`. @param {any} failure @param {any} bug */
function names(failure, bug) {
  const paths = [failure.page, ...(failure.also_on ?? [])].map((page) => new URL(page).pathname);
  const isItsPage = (/** @type {string} */ path) => path === bug.page || (bug.page !== "/" && path.startsWith(bug.page ?? ""));
  const isItsElement = (failure.target?.label ?? "").toLowerCase().includes((bug.label ?? "").toLowerCase());
  return bug.checks.some((/** @type {string} */ check) => failure.check.startsWith(check)) && paths.some(isItsPage) && isItsElement;
}

/** @param {string[]} chosen */
async function app(...chosen) {
  for (const name of chosen.length ? chosen : ["console", "library"]) {
    const folder = join(import.meta.dirname, "../tests/apps", name);
    const truth = JSON.parse(readFileSync(join(folder, "bugs.json"), "utf8"));
    if (!existsSync(join(folder, "node_modules"))) execSync("npm ci", { cwd: folder, stdio: "ignore" });
    const failures = async (/** @type {number} */ bugs) => {
      const vite = (/** @type {string} */ command) => `cd "${folder}" && VITE_BUGS=${bugs} npx vite ${command} --outDir "${scratch}/${name}${bugs}"`;
      execSync(vite("build"), { stdio: "ignore" });
      const crawl = ["audit", "--crawl", "--cookie", "sid=bench; consent=all", "--start", vite("preview --host 127.0.0.1 --port 0")];
      const { findings } = await tellCost(`${name}, ${bugs ? "with its bugs" : "clean"}`, crawl);
      return findings.filter((/** @type {any} */ finding) => finding.status === "fail");
    };
    const [buggy, clean] = [await failures(1), await failures(0)];
    const missed = truth.bugs.filter((/** @type {any} */ bug) => !buggy.some((/** @type {any} */ failure) => names(failure, bug)));
    const untrue = clean.filter((/** @type {any} */ failure) => !truth.known.some((/** @type {any} */ known) => names(failure, known)));
    console.log(`${name}: found ${truth.bugs.length - missed.length} of ${truth.bugs.length}, ${untrue.length} false`);
    for (const bug of missed) console.log(`  missed: ${bug.name}`);
    for (const { check, page, target, actual } of untrue) console.log(`  false: ${check} on ${page}, "${target?.label}": ${actual}`);
  }
}

/** @param {string} folder @param {string[]} sizes */
async function crawl(folder, ...sizes) {
  for (const size of sizes) {
    const { seconds, own, browser, report } = await job(["audit", folder, "--crawl", "--max-pages", size, ...STATIC], 1000);
    const quarters = [0, 1, 2, 3].map((at) => median(browser.slice((browser.length * at) / 4, (browser.length * (at + 1)) / 4)).toFixed(0));
    const each = (seconds / report.pages.length).toFixed(2);
    console.log(`${report.pages.length} pages: ${each} s a page, sitegauge ${own.toFixed(0)} MB, browser by quarter ${quarters.join(", ")} MB`);
    if (own > MOST_MEGABYTES) process.exitCode = 1;
  }
}

const [mode, ...rest] = process.argv.slice(2);
try {
  const run = { speed, elements, growth, app, crawl }[mode];
  if (!run) throw new Error("give speed FOLDER, elements, growth, app, or crawl FOLDER N…");
  await run(...rest);
} finally {
  rmSync(scratch, { recursive: true });
}
