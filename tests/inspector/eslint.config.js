// Paths are from the project's root, where scripts/test-inspector runs this.

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc", "write"];

export default [
  js.configs.recommended,
  {
    files: ["src/api/inspector/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property, message: "Use el()." }))],
    },
  },
  { files: ["tests/inspector/*.js"], languageOptions: { globals: globals.node } },
];
