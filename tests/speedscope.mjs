// SPDX-License-Identifier: GPL-2.0-only
// Reads a file with speedscope's own importer, and prints its profiles as JSON.
import { readFileSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { runInThisContext } from "node:vm";

// The package holds only the bundled web page. Its code is run up to the statement that loads the
// importer, which is made to return it instead.
function loadImporter() {
	const folder = new URL("../node_modules/speedscope/dist/release/", import.meta.url);
	const bundle = readdirSync(folder).find(name => /^speedscope-.*\.js$/.test(name));
	const code = readFileSync(new URL(bundle, folder), "utf8");
	const [, name] = /\((\w+),\{importFromFileSystemDirectoryEntry:/.exec(code);
	const loading = String.raw`Promise\.resolve\(\)\.then\(\(\)=>\(\w+\(\),${name}\)\)`;
	const [statement, promise] = new RegExp(String.raw`var \w+=(${loading});`).exec(code);

	globalThis.window = {
		location: { hash: "", protocol: "file:" },
		localStorage: {},
		addEventListener() {},
	};
	globalThis.matchMedia = () => ({ addEventListener() {}, addListener() {} });
	return runInThisContext(code.replace(statement, () => `return ${promise};`));
}

function describe(profile) {
	const stacks = profile.samples.map((leaf, i) => {
		const names = [];

		for (let node = leaf; node.parent; node = node.parent)
			names.unshift(node.frame.name);
		return [names, profile.weights[i]];
	});

	return {
		name: profile.getName(),
		unit: profile.getWeightUnit(),
		total: profile.getTotalWeight(),
		stacks,
	};
}

globalThis.console.log = () => {};
const importer = await loadImporter();
const group = await importer.importProfilesFromArrayBuffer(
	basename(process.argv[2]), new Uint8Array(readFileSync(process.argv[2])).buffer);

process.stdout.write(JSON.stringify(group.profiles.map(describe)));
