// Packs sitegauge for npm: one package with a built program, and the launcher with the reports' TypeScript types.
//
//   node npm/pack.mjs PROGRAM OUT_FOLDER
//
// Run it on each platform, with the program that was built there. The launcher's package is the same on all.

import { execFileSync, execSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { compile } from "json-schema-to-typescript";

const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];
/** Each job, and the name of its report's type. */
const REPORTS = { audit: "Report", compare: "Comparison", tokens: "TokenReport", events: "EventReport" };

if (process.argv.length !== 4) throw new Error("give the built program and a folder for the tarballs");
const [program, out] = process.argv.slice(2).map((path) => resolve(path));
const repository = fileURLToPath(new URL("..", import.meta.url));
/** @param {string[]} args */
const ask = (...args) => execFileSync(program, args, { encoding: "utf8" });
const version = ask("--version").trim().split(" ")[1];

/** @param {object} manifest @param {Record<string, string>} copies @param {Record<string, string>} texts */
function pack(manifest, copies, texts = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sitegauge-npm-"));
  const whole = { version, license: "MIT OR Apache-2.0", ...manifest };
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) cpSync(join(repository, name), join(folder, name));
  for (const [name, text] of Object.entries({ ...texts, "package.json": JSON.stringify(whole, null, 2) }))
    writeFileSync(join(folder, name), text);
  for (const [name, file] of Object.entries(copies)) {
    cpSync(file, join(folder, name));
    if (name.startsWith("bin/")) chmodSync(join(folder, name), 0o755);
  }
  // A shell finds npm on Windows too.
  const tarball = execSync("npm pack --silent", { cwd: folder, encoding: "utf8" }).trim();
  cpSync(join(folder, tarball), join(out, tarball));
  rmSync(folder, { recursive: true });
  console.log(join(out, tarball));
}

/** @type {Record<string, string>} */
const types = { "index.d.ts": "" };
for (const [job, name] of Object.entries(REPORTS)) {
  const options = { bannerComment: "", additionalProperties: false };
  types[`${job}.d.ts`] = await compile(JSON.parse(ask("schema", job)), name, options);
  types["index.d.ts"] += `export type { ${name} } from "./${job}.js";\nexport type * as ${job} from "./${job}.js";\n`;
}

mkdirSync(out, { recursive: true });
const { platform, arch } = process;
pack(
  {
    name: `@sitegauge/${platform}-${arch}`,
    description: `The sitegauge program for ${platform} on ${arch}`,
    os: [platform],
    cpu: [arch],
    preferUnplugged: true,
  },
  { [`bin/sitegauge${platform === "win32" ? ".exe" : ""}`]: program },
);
pack(
  {
    name: "sitegauge",
    description: "Opens a website in a real browser, operates it safely and reports what it measured",
    bin: { sitegauge: "bin/launcher.cjs" },
    types: "index.d.ts",
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((name) => [`@sitegauge/${name}`, version])),
  },
  { "bin/launcher.cjs": join(repository, "npm/launcher.cjs"), "README.md": join(repository, "README.md") },
  types,
);
