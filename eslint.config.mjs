// SPDX-License-Identifier: GPL-2.0-only
import js from "@eslint/js";

export default [
	js.configs.recommended,
	{
		rules: {
			"eqeqeq": "error",
			"max-len": ["error", { code: 100, tabWidth: 4 }],
			"no-shadow": "error",
			"no-var": "error",
			"prefer-const": "error",
			"semi": "error",
		},
	},
	{
		files: ["user/**/*.js"],
		languageOptions: { sourceType: "script" },
		rules: {
			"no-undef": "off", // tsc knows the browser's names, and checks them
			"no-restricted-properties": ["error", { property: "innerHTML" }],
			"strict": ["error", "global"],
		},
	},
];
