// node fix-loop.mjs SITEGAUGE SITE: does what a coding agent would, through the official MCP client. It audits a folder,
// gives the picture on the named line an alt text, and rechecks. It prints what it was told, as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, site] = process.argv.slice(2);
const client = new Client({ name: "fix-loop", version: "1" });
await client.connect(new StdioClientTransport({ command, args: ["mcp", "--offline"], env: process.env }));
const call = (name, given) => client.callTool({ name, arguments: given }, undefined, { timeout: 180_000 });
const text = async (name, given) => (await call(name, given)).content[0].text;

const audit = await text("audit", { target: site, only: ["a11y.image-alt"], viewports: ["desktop"] });
const [, file, line, fingerprint] = audit.match(/- (\S+):(\d+) .*\[(\w+)\]/);
const finding = (await call("finding", { fingerprint })).content.map((part) => part.text ?? part.mimeType);
const before = await text("recheck", { fingerprints: [fingerprint] });

const lines = readFileSync(`${site}/${file}`, "utf8").split("\n");
lines[line - 1] = lines[line - 1].replace("<img", '<img alt="A map of the plots"');
writeFileSync(`${site}/${file}`, lines.join("\n"));
const after = await text("recheck", { fingerprints: [fingerprint] });

const misspelt = await text("audit", { target: site, onyl: ["link"] }).catch((error) => error.message);
console.log(JSON.stringify({ audit, finding, before, after, misspelt }));
await client.close();
