// node build-tokens.mjs FILE: prints the CSS that Style Dictionary builds from a DTCG file.
import StyleDictionary from "style-dictionary";

const dictionary = new StyleDictionary({
  source: [process.argv[2]],
  log: { warnings: "error" },
  platforms: { css: { transformGroup: "css", files: [{ destination: "tokens.css", format: "css/variables" }] } },
});
console.log((await dictionary.formatPlatform("css"))[0].output);
