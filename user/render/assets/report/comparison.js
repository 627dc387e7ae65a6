// SPDX-License-Identifier: GPL-2.0-only
// What wplat diff says of two recordings, or of several runs a side.
"use strict";

/**
 * @typedef {Record<string, any>} Change  of a row, of the whole or of a percentile
 *
 * @typedef {object} ChangeTable
 * @property {{name: string, title: string}[]} keys
 * @property {number} percent_limit
 * @property {Change[]} rows
 * @property {Change} [total]
 * @property {number} [nr_left_out]
 * @property {string[]} remarks
 *
 * @typedef {object} Comparison
 * @property {string[]} before  the recordings
 * @property {string[]} after
 * @property {Change} whole
 * @property {ChangeTable[]} tables
 * @property {string[]} [headline]  only several runs have this and the next two
 * @property {string} [shown]  the run that the other views are of
 * @property {number} [nr_absent_scopes]
 * @property {Change[]} [spans]
 * @property {Record<string, FramePlace>} [flames]
 */

/** @param {Scope} scope */
function comparisonOf(scope) {
	return /** @type {Comparison} */ (scope.comparison);
}

/** @param {number | null} percent */
function signedPercent(percent) {
	return percent === null ? "?" : `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`;
}

/** @param {Change} row */
function toneOf({ elapsed_change_ns: ns, verdict }) {
	return !ns || ["noise", "doubtful"].includes(verdict) ? "" : ns < 0 ? "gain" : "loss";
}

/** @param {Comparison} comparison */
function comparisonHeadline({ headline, whole }) {
	const ns = whole.elapsed_change_ns;

	return headline?.[0] ?? (!ns ? "no change" : `${formatTime(Math.abs(ns))} ` +
		`${ns < 0 ? "faster" : "slower"} (${signedPercent(whole.elapsed_change_percent)})`);
}

/** @param {HTMLElement} tiles @param {Comparison} comparison */
function showSides(tiles, { whole, before, after }) {
	tiles.replaceChildren();
	for (const [title, paths, side] of /** @type {const} */ (
		[["Before", before, whole.before], ["After", after, whole.after]])) {
		const tile = addTile(tiles, title, formatTime(side.elapsed_ns), side.elapsed_ns);
		const rest = paths.length > 3 ? ` and ${paths.length - 3} more` : "";

		append(append(tile, "dd"), "small",
			`${formatTime(side.cpu_ns)} of CPU time, in ${paths.slice(0, 3).join(", ")}${rest}`);
	}
	addTile(tiles, "CPU change", formatChange(whole.cpu_change_ns), whole.cpu_change_ns);
}

/** @param {Change} row */
function parallelismChange({ before, after }) {
	if (before.cpu_ns && after.cpu_ns)
		return `${before.parallelism.toFixed(1)} → ${after.parallelism.toFixed(1)}`;
	return before.cpu_ns ? "gone" : after.cpu_ns ? "new" : "";
}

/** @param {Change} row */
function intervalText({ low_ns: low, high_ns: high }) {
	return typeof low === "number" ? `${formatChange(low)} to ${formatChange(high)}` : "";
}

/**
 * A change sorts by its size.
 * @param {string} title @param {string} field @returns {Column<Change>}
 */
function changeColumn(title, field) {
	return { title, format: formatChange, value: row => row[field] || undefined,
		rank: row => Math.abs(row[field] ?? 0) };
}

/** @param {ChangeTable} table @param {boolean} ofRuns @returns {Column<Change>[]} */
function changeColumns({ keys, rows }, ofRuns) {
	/** @type {[boolean, Column<Change>][]} */
	const figures = [
		[true, changeColumn("Change", "elapsed_change_ns")],
		[ofRuns, { title: "Interval", value: intervalText, rank: row => row.low_ns ?? undefined }],
		[true, { title: "Before", value: row => row.before.elapsed_ns, format: formatTime }],
		[true, { title: "After", value: row => row.after.elapsed_ns, format: formatTime }],
		[rows.some(row => row.idle_change_ns), changeColumn("Idle change", "idle_change_ns")],
		[true, changeColumn("CPU change", "cpu_change_ns")],
		[!ofRuns, { title: "Parallelism", value: parallelismChange }],
		[ofRuns, { title: "Verdict", value: row => row.verdict_text }],
	];

	return [
		...keys.map(({ name, title }, i) => /** @type {Column<Change>} */ ({
			title, value: row => row.cells[i],
			detail: row => name === "step" && row.step_before ? `was: ${row.step_before}` : "",
		})),
		...figures.filter(([applies]) => applies).map(([, column]) => column),
	];
}

/** @param {ChangeTable} table */
function keysText({ keys }) {
	return keys.map(({ name }) => name).join();
}

/** @param {Comparison} comparison @param {ChangeTable} table */
function comparisonRemarks({ shown, after, nr_absent_scopes: absent }, table) {
	const { total, nr_left_out: leftOut } = table;

	return [
		total ? `The rows add up to ${formatChange(total.elapsed_change_ns)}. Changes under ` +
			`${table.percent_limit}% of the earlier elapsed and CPU time share a row.` : "",
		leftOut ? `${formatCount(leftOut)} more rows are left out.` : "",
		table.remarks.join(" "),
		absent ? `${formatCount(absent)} scopes that ${shown} lacks are left out.` : "",
		`The timeline and the other tabs are of ${shown ?? after[0]}.`,
	];
}

registerView({
	id: "headline", tab: "", title: "Compared", leads: true,
	applies: scope => Boolean(scope.comparison),
	create({ body }) {
		const headline = appendWithId(body, "p", "headline");
		const outcome = new Remarks(body, "outcome");
		const tiles = appendWithId(body, "dl", "sides", "figures");

		// The overview is of one recording, and the comparison is what this page was made for.
		byId("report").append(byId("overview"));
		return {
			show({ scope }) {
				const comparison = comparisonOf(scope);

				headline.textContent = comparisonHeadline(comparison);
				headline.className = toneOf(comparison.whole);
				outcome.show(comparison.headline?.slice(1) ?? []);
				showSides(tiles, comparison);
			},
		};
	},
});

registerView({
	id: "changes", tab: "Comparison", title: "Where the time changed", watches: ["changes."],
	applies: scope => Boolean(scope.comparison),
	create({ tools, body }, { scopes }) {
		const tables = scopes.find(scope => scope.comparison)?.comparison?.tables ?? [];
		const by = addSwitch(tools, "changes.by", "Table", tables.map(
			table => [keysText(table), table.keys.map(({ title }) => title).join(", ")]));
		const range = new Remarks(body, "changes-range", "unranged");
		/** @type {DataTable<Change>} */
		const list = new DataTable(body, "changes", tools);
		const remarks = new Remarks(body, "changes-remarks");

		return {
			show(stretch) {
				const comparison = comparisonOf(stretch.scope);
				const table = comparison.tables[tables.map(keysText).indexOf(by())];
				const most = Math.max(...table.rows.map(row => Math.abs(row.elapsed_change_ns)), 1);

				range.show([wholeTimeRemark(stretch)]);
				list.show({
					rows: table.rows, columns: changeColumns(table, Boolean(comparison.headline)),
					sorted: "Change", share: row => Math.abs(row.elapsed_change_ns) / most,
					classOf: toneOf, empty: "Nothing changed.",
				});
				remarks.show(comparisonRemarks(comparison, table));
			},
		};
	},
});
