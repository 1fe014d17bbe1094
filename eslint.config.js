import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "tests/apps", "tests/cases", "tests/tools/apps", "examples/demo-site"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, __sitegauge: "readonly" } },
    rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_" }], eqeqeq: "error", "prefer-const": "error" },
  },
  { files: ["**/*.{cjs,mjs}"], languageOptions: { globals: globals.node } },
];
