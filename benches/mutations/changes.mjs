// The changes that the benchmark makes to a site.

import { readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{kind: string, file: string, content: string | Buffer, line?: number, selector?: string, hover?: boolean, told: string}} Change */

let state = 1;
export const seed = (/** @type {number} */ value) => (state = value);
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const pick = (list) => list[Math.floor(random() * list.length)];
export const shuffled = (list) =>
  list
    .map((item) => [random(), item])
    .sort((a, b) => a[0] - b[0])
    .map((pair) => pair[1]);

const LENGTH = /(?<![\w#.])(\d*\.?\d+)(px|rem|em)\b/;
const COLOR = /#[0-9a-f]{3,6}\b|rgba?\([^)]*\)|\b(white|black)\b/i;
const longer = (value, pixels) =>
  value.replace(
    LENGTH,
    (_, number, unit) => `${+(Number(number) + (unit === "px" ? pixels : pixels / 16)).toFixed(4)}${unit}`,
  );
const recolored = (value) => value.replace(COLOR, pick(["#c2185b", "#00796b", "#6a1b9a", "#ef6c00"]));
const retyped = (value, property) =>
  ({
    "font-weight": parseInt(value) >= 600 ? "400" : "700",
    "font-family": "monospace",
    "text-transform": value.includes("upper") ? "none" : "uppercase",
  })[property] ??
  (LENGTH.test(value) ? longer(value, 4) : value.replace(/[\d.]+/, (number) => String(+(number * 1.3).toFixed(2))));

/** For each kind of change: the declarations that it suits, and the new value. */
const KINDS = {
  spacing: [
    ({ property, plain }) => plain && /^(margin|padding|gap)/.test(property),
    (value) => longer(value, pick([6, 12, 20])),
  ],
  size: [
    ({ property, plain }) => plain && /^((min-|max-)?(width|height)|border-radius)$/.test(property),
    (value) => longer(value, pick([10, 24])),
  ],
  color: [({ property, plain }) => plain && /color$|^background|^border(-\w+)?$/.test(property), recolored],
  type: [
    ({ property, plain }) =>
      plain && /^(font-(size|weight|family)|line-height|letter-spacing|text-transform)$/.test(property),
    retyped,
  ],
  picture: [({ value }) => value.includes("url("), (value) => value.replace(/url\([^)]*\)/, "none")],
  svg: [
    ({ property }) => /^(fill|stroke)/.test(property),
    (value) => (/^[\d.]+$/.test(value) ? String(value * 2) : "#c2185b"),
  ],
  stacking: [({ property }) => property === "z-index", () => "-1"],
  hover: [({ property, hover }) => hover && /color$|^background/.test(property), recolored],
  breakpoint: [
    ({ media, hover }) => media && !hover,
    (value) =>
      LENGTH.test(value) ? longer(value, 12) : value.replace(/[\d.]+%/, (share) => `${parseFloat(share) * 0.8}%`),
  ],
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
      found.push({
        index,
        property: declared[1],
        value: declared[2],
        selector,
        media,
        hover,
        plain: !media && !/:(hover|focus|active)/.test(selector),
      });
    }
    if (text.trimEnd().endsWith("{")) blocks.push((prelude + text).replace("{", "").trim());
    if (text.trim() === "}") blocks.pop();
    prelude = text.trimEnd().endsWith(",") ? prelude + text.trim() : "";
  });
  return found;
}

/** Changes to a style sheet that has one declaration a line. @param {string} site @param {string} file @returns {Change[]} */
export function ofSheet(site, file) {
  const lines = readFileSync(join(site, file), "utf8").split("\n");
  return declarations(lines).flatMap((found) =>
    Object.entries(KINDS).flatMap(([kind, [suits, change]]) => {
      const value = suits(found) ? change(found.value, found.property) : found.value;
      if (value === found.value) return [];
      const changed = lines[found.index].replace(
        found.value + (lines[found.index].includes("!important") ? " " : ";"),
        (whole) => value + whole.at(-1),
      );
      // Made only when asked for, since a framework's sheet has thousands of lines.
      return {
        kind,
        file,
        get content() {
          return lines.with(found.index, changed).join("\n");
        },
        line: found.index + 1,
        selector: file.includes(".module.") ? undefined : found.selector,
        hover: found.hover,
        told: `${found.selector.slice(0, 40)} {${changed.slice(0, 60)} }`,
      };
    }),
  );
}

/** For each kind, a property of a style object in a script, and its new value. */
const IN_SCRIPTS = {
  spacing: [/\b([mp][tblrxy]?|gap): (\d+)/g, (value) => Number(value) + 2],
  size: [
    /\b((?:min|max)?(?:[wW]idth|[hH]eight)|borderRadius|flexGrow): (\d+)/g,
    (value) => (value > 1 ? Number(value) + 24 : 0),
  ],
  color: [/(\w+): ('#\w+')/g, () => "'#c2185b'"],
  stacking: [/\b(zIndex: \{ md|zIndex): (\d+)/g, () => 0],
};

/** Changes to the styles in a script, or to the colours that it draws with. @param {string} site @param {string} file @returns {Change[]} */
export function ofScript(site, file) {
  const text = readFileSync(join(site, file), "utf8");
  const draws = /new (Apex)?Charts?\(/.test(text);
  const kinds = draws ? { drawing: [/(\w+): (["'](?:#\w+|rgba?\([^)]*\))["'])/g, () => "'#c2185b'"] } : IN_SCRIPTS;
  return Object.entries(kinds).flatMap(([kind, [pattern, change]]) =>
    [...text.matchAll(pattern)].map(({ 0: whole, 1: name, 2: value, index }) => ({
      kind,
      file,
      content: `${text.slice(0, index)}${name}: ${change(value)}${text.slice(index + whole.length)}`,
      line: draws ? undefined : text.slice(0, index).split("\n").length,
      told: whole,
    })),
  );
}

/** A picture is swapped for another, an SVG is recoloured and a font is emptied. @param {string} site @param {string[]} files @returns {Change[]} */
export function ofFiles(site, files) {
  const photos = files.filter((file) => /\.(jpe?g|png)$/.test(file));
  return files.flatMap((file) => {
    const read = (/** @type {string} */ name) => readFileSync(join(site, name));
    if (file.endsWith(".svg"))
      return {
        kind: "svg file",
        file,
        content: String(read(file)).replace(/#[0-9a-f]{6}\b/gi, "#c2185b"),
        told: "recoloured",
      };
    if (photos.includes(file)) return { kind: "picture file", file, content: read(pick(photos)), told: "swapped" };
    return /\.woff2?$/.test(file) ? { kind: "font file", file, content: "", told: "emptied" } : [];
  });
}
