// `.ci/lint-scripts` copies this to where its packages are installed.
import js from "@eslint/js";
import globals from "globals";

export default [js.configs.recommended, { languageOptions: { globals: globals.browser } }];
