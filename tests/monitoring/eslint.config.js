// For all the JavaScript in the repository. Paths count from its root.

import js from "@eslint/js";
import globals from "globals";

const PARSERS_OF_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...PARSERS_OF_MARKUP.map((property) => ({ property }))],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
