// SPDX-License-Identifier: GPL-2.0-only
// What only two single recordings have: the change in each stack, and in each span's percentiles.
"use strict";

/** By grade, as in the SVG. @type {LegendEntry[]} */
const CHANGE_GRADES = [
	["gone", "less4"], ["much less", "less3"], ["less", "less2"], ["a bit less", "less1"],
	["within 5%", "same"], ["a bit more", "more1"], ["more", "more2"], ["much more", "more3"],
	["new", "more4"],
];

/** @type {Column<Change>[]} */
const PERCENTILE_COLUMNS = [
	{ title: "Percentile", value: row => `${row.name} ${row.title}`, rank: row => row.position,
		detail: row => row.is_thin ? "rests on under 10 spans" : "" },
	{ title: "Change", value: row => row.change_ns, format: formatChange },
	{ title: "Before", value: row => row.before, format: formatLength },
	{ title: "After", value: row => row.after, format: formatLength },
	{ title: "Percent", value: row => row.percent ?? undefined, format: signedPercent },
];

registerView({
	id: "percentiles", tab: "Comparison", title: "Spans", watches: ["percentiles."],
	applies: scope => Boolean(scope.comparison?.spans?.length),
	create({ body }) {
		const range = new Remarks(body, "percentiles-range", "unranged");
		/** @type {DataTable<Change>} */
		const table = new DataTable(body, "percentiles");
		const counts = new Remarks(body, "percentiles-counts");

		return {
			show(stretch) {
				const spans = comparisonOf(stretch.scope).spans ?? [];
				const rows = spans.flatMap(({ name, rows: own }) =>
					own.map((/** @type {Change} */ row) => ({ ...row, name })));

				range.show([wholeTimeRemark(stretch)]);
				table.show({ rows: rows.map((row, position) => ({ ...row, position })),
					columns: PERCENTILE_COLUMNS, sorted: "Percentile",
					share: row => Math.min(Math.abs(row.percent) / 100, 1),
					classOf: row => toneOf({ elapsed_change_ns: row.change_ns }),
					empty: "No name has spans on both sides." });
				counts.show(spans.map(({ name, before, after }) =>
					`${name}: ${formatCount(before)} spans before, ${formatCount(after)} after.`));
			},
		};
	},
});

registerView({
	id: "shift", tab: "Comparison", title: "The change by stack", watches: ["shift."],
	applies: scope => Boolean(scope.comparison?.flames),
	create({ tools, body }, recording) {
		const weight = addSwitch(tools, "shift.weight", "Weight",
			[["wall", recording.has_span_filter ? "Length" : "Wall"], ["cpu", "CPU"]],
			{ "shift.zoom": "" });
		const range = new Remarks(body, "shift-range", "unranged"), box = append(body, "div");
		const graph = new FlameGraph(box, "shift", tools);
		const remarks = new Remarks(body, "shift-remarks");

		return {
			show(stretch) {
				const table = `${weight()}_change`;
				const place = comparisonOf(stretch.scope).flames?.[table];

				range.show([wholeTimeRemark(stretch)]);
				box.hidden = !place;
				remarks.show([place ? leftOutRemark(place) : "There are no stacks that line up. " +
					"Of several scopes, choose one with --scope."]);
				if (!place)
					return;
				const { tree, columns } = framesOf(recording, table, place);
				const { self, before, after, grade } = columns;

				graph.show({
					tree, self, format: formatTime, legend: CHANGE_GRADES,
					baseName: "the mean of the two times",
					note: "Width is that mean, and colour the change.",
					colourOf: node => CHANGE_GRADES[grade[node]][1],
					detail: node => `${formatTime(before[node])} to ${formatTime(after[node])}, ` +
						formatChange(after[node] - before[node]),
				});
			},
		};
	},
});
