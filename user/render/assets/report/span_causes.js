// SPDX-License-Identifier: GPL-2.0-only
// What the slow spans have that the typical ones lack, and the slowest of them one by one.
"use strict";

/** @typedef {Record<string, any>} SpanRow  a cause, an average or a span, as in the JSON */

/** @type {[title: string, field: string, colour: string][]} */
const SPAN_STATES = [["Running", "running_ns", "green"], ["Runnable", "runnable_ns", "yellow"],
	["Blocked", "blocked_ns", "red"]];

/** @param {string} title @param {string} field @returns {Column<SpanRow>} */
function lengthColumn(title, field) {
	return { title, value: row => row[field], format: formatLength };
}

/** @param {HTMLElement} box @param {SpanSummary} summary */
function showAverages(box, { averages, verdict, slow, count }) {
	const part = Number((100 * slow.count / count).toPrecision(2));
	const lines = [["all", "All"], ...!["compared", "alike"].includes(verdict) ? [] : [
		["typical", "Typical ones: the middle half"],
		["slow", `Slow ones: the ${formatCount(slow.count)} (${part}%) from ` +
			`${formatLength(slow.from_ns)} up`],
	]];

	box.replaceChildren();
	for (const [key, title] of count ? lines : []) {
		const times = averages[key];
		const tile =
			addTile(box, title, `${formatLength(times.total_ns)} on average`, times.total_ns);
		const bar = append(append(tile, "dd"), "div", "", "states");

		for (const [, field, colour] of SPAN_STATES)
			Object.assign(append(bar, "i").style, { background: `var(--${colour})`,
				width: formatPercent(times[field], times.total_ns) });
		addLegend(append(tile, "dd"), SPAN_STATES.map(([state, field, colour]) =>
			[`${state.toLowerCase()} ${formatLength(times[field])}`, colour]));
	}
}

/** @type {Column<SpanRow>[]} */
const CAUSE_COLUMNS = [
	{ title: "Cause", value: cause => cause.text, detail: cause => cause.details },
	{ title: "Added", value: cause => cause.added_ns, format: formatTime },
	{ title: "Share", value: cause => cause.percent, format: percent => `${percent.toFixed(0)}%` },
	{ title: "Main in", value: cause => cause.spans || undefined, format: formatCount },
];

/** @param {Scope} scope @param {Recording} recording */
function hasSpans(scope, recording) {
	return summariesOf(scope, recording).length > 0;
}

registerView({
	id: "causes", tab: "Spans", title: "What the slow ones have that typical ones lack",
	watches: ["spans.", "causes."], applies: hasSpans,
	create({ tools, body }) {
		const total = appendWithId(tools, "strong", "causes-total");
		const range = new Remarks(body, "causes-range", "unranged");
		const averages = appendWithId(body, "dl", "averages", "figures");
		/** @type {DataTable<SpanRow>} */
		const table = new DataTable(body, "causes"), remarks = new Remarks(body, "causes-remarks");

		return {
			show(stretch) {
				const { explained } = chosenSpans(stretch);

				setText(total, explained.refusal ? "" : `${formatTime(explained.added_ns)} in all`);
				range.show([wholeTimeRemark(stretch, "spans")]);
				showAverages(averages, explained);
				table.show({ rows: explained.causes, columns: CAUSE_COLUMNS, sorted: "Added",
					share: cause => cause.percent / 100,
					empty: explained.refusal || "No cause stands out." });
				remarks.show(explained.notes);
			},
		};
	},
});

/** @param {Scope} scope @returns {Column<SpanRow>[]} */
function singleSpanColumns({ elapsed_ns: elapsed }) {
	return [
		{ title: "Main cause", value: span => span.cause?.text ?? "[none]",
			detail: span => span.isOpen ? "Not ended at the stop: this is only a bound." : "" },
		{ title: "Thread", value: span => `${span.tid}:${span.comm}` },
		lengthColumn("Length", "length_ns"),
		...SPAN_STATES.map(([title, field]) => lengthColumn(title, field)),
		{ title: "Start", value: span => span.start_ns, ascending: true,
			format: ns => formatOffset(Math.floor(ns / 1e3) * 1e3, Math.max(elapsed, 1e9), 1e5) },
	];
}

registerView({
	id: "slowest", tab: "Spans", title: "The slowest", watches: ["spans.", "slowest."],
	applies: hasSpans,
	create({ tools, body }) {
		append(tools, "span", "Choose one to make it the range", "hint");
		const range = new Remarks(body, "slowest-range", "unranged");
		/** @type {DataTable<SpanRow>} */
		const table = new DataTable(body, "slowest");

		return {
			show(stretch) {
				const { longest, unfinished } = chosenSpans(stretch).explained, { scope } = stretch;

				range.show([wholeTimeRemark(stretch)]);
				table.show({
					rows: [...longest, ...unfinished.map(
						(/** @type {SpanRow} */ span) => ({ ...span, isOpen: true }))],
					columns: singleSpanColumns(scope), sorted: "Length",
					choose({ start_ns: start, length_ns: length }) {
						const from = start - scope.offset_ns;

						address.set(rangeKeys(from, from + length));
					},
					empty: "No span has a record of its own.",
				});
			},
		};
	},
});
