// SPDX-License-Identifier: GPL-2.0-only
// The percentiles of spans, their heat map over time, and beside that their histogram.
"use strict";

/**
 * @typedef {{from_ns: number, to_ns: number, first: number}} HeatRow  where its counts begin
 * @typedef {{column_ns: number, nr_columns: number, rows: HeatRow[]}} Heat
 */

const HEAT_ROW = 22;
const CHOICES_LEFT_OUT = "The page has no room for every choice of spans. " +
	"For another, export with --in-span and --slowest.";
const SPAN_TILES = [["p50", "p50_ns"], ["p90", "p90_ns"], ["p99", "p99_ns"], ["p99.9", "p999_ns"],
	["max", "max_ns"]];

/** @param {number} ns */
function boundText(ns) {
	return formatLength(ns).replace(/\.0+ /, " ");
}

/** @param {HeatRow} row */
function bucketText(row) {
	return `${boundText(row.from_ns)} to ${boundText(row.to_ns)}`;
}

/** @param {Stretch} stretch @param {HeatRow} row @param {{first: number, end: number}} columns */
function spansIn({ recording }, row, { first, end }) {
	return sumOf(recording.whole.tables.heat.count.subarray(row.first + first, row.first + end));
}

/** Those that the range touches. @param {Stretch} stretch @param {Heat} heat */
function columnsOfRange({ from, to }, heat) {
	return { first: Math.floor(from / heat.column_ns),
		end: Math.min(Math.max(Math.ceil(to / heat.column_ns), 1), heat.nr_columns) };
}

/**
 * The slowest are at the top.
 * @param {Stretch} stretch @param {Heat} heat @param {number} slowFrom @returns {Grid}
 */
function gridOfHeat(stretch, heat, slowFrom) {
	const rows = [...heat.rows].reverse();

	return {
		stretch, cellNs: heat.column_ns, rowHeight: HEAT_ROW, gutter: GUTTER, leastWidth: 7,
		labels: rows.map(row => boundText(row.from_ns)),
		describe: (row, column) =>
			`${formatCount(spansIn(stretch, rows[row], column))} of ${bucketText(rows[row])}`,
		paint(brush, columns, yOf) {
			const counts = rows.map(row => columns.map(column => spansIn(stretch, row, column)));
			const most = Math.max(...counts.map(line => Math.max(...line)), 2);

			counts.forEach((line, row) => line.forEach((count, at) => {
				if (count)
					brush.fill(rows[row].to_ns > slowFrom ? "hot" : "accent", columns[at].x,
						yOf(row), Math.max(columns[at].width - 1, 1), HEAT_ROW - 1,
						0.35 + 0.65 * Math.log(count) / Math.log(most));
			}));
		},
	};
}

/**
 * A row chooses the narrowest of the page's choices that has all of its spans.
 * @param {HTMLElement} box @param {Stretch} stretch @param {SpanSummary} summary
 * @param {number} slowFrom
 */
function showSpanHistogram(box, stretch, summary, slowFrom) {
	/** @type {Heat} */
	const heat = summary.heat, rows = [...heat.rows].reverse(), offered = offeredPercents(summary);
	const counts = rows.map(row => spansIn(stretch, row, columnsOfRange(stretch, heat)));
	const focused = document.activeElement?.id;
	let slower = 0;

	box.replaceChildren();
	rows.forEach((row, i) => {
		slower += spansIn(stretch, row, { first: 0, end: heat.nr_columns });
		const percent =
			offered.filter(each => Math.ceil(summary.count * each / 100) >= slower).at(-1);
		const button = addButton(box, "", () => chooseSpans(summary.kind, percent ?? 0));

		Object.assign(button, { id: `bucket-${row.from_ns}`, disabled: !percent,
			className: row.to_ns > slowFrom ? "slow" : "" });
		append(button, "span", bucketText(row));
		append(button, "i").style.setProperty("--share",
			counts[i] ? `max(${formatPercent(counts[i], Math.max(...counts))}, 2px)` : "0");
		append(button, "span", formatCount(counts[i])).dataset.value = String(counts[i]);
		if (button.id === focused)
			button.focus();
	});
}

/** @param {HTMLElement} tiles @param {SpanSummary} summary */
function showSpanTiles(tiles, summary) {
	const rate = summary.per_second;

	tiles.replaceChildren();
	addTile(tiles, "Spans", formatCount(summary.count), summary.count);
	addTile(tiles, "A second", rate < 10 ? rate.toPrecision(2) : formatCount(rate));
	for (const [title, field] of summary.count ? SPAN_TILES : [])
		addTile(tiles, title, formatLength(summary[field]), summary[field]);
}

/** @param {Stretch} stretch @param {Heat} heat */
function heatRangeRemark(stretch, heat) {
	const { first, end } = columnsOfRange(stretch, heat), { elapsed_ns: elapsed } = stretch.scope;
	const [from, to] = [first, end].map(column => Math.min(column * heat.column_ns, elapsed));

	return stretch.whole ? "" : "The histogram is of the spans that began from " +
		`${inSeconds(from)} to ${inSeconds(to)} s. The range does not apply to the percentiles. ` +
		`For those, run: ${commandFor(stretch, "spans", true)}`;
}

/** @param {number} slowFrom @returns {LegendEntry[]} */
function heatLegend(slowFrom) {
	/** @type {LegendEntry[]} */
	const entries = [["spans, by when they began: the stronger, the more", "accent"]];

	if (slowFrom < Infinity)
		entries.push([`rows with slow ones, which are from ${formatLength(slowFrom)} up`, "hot"]);
	return entries;
}

/** @param {HTMLSelectElement} select @param {SpanSummary[]} all @param {SpanSummary} summary */
function listSpanNames(select, all, summary) {
	select.replaceChildren(...all.map(({ name }) => new Option(name)));
	select.selectedIndex = all.indexOf(summary);
	select.onchange = () => chooseSpans(all[select.selectedIndex].kind, 0);
}

registerView({
	id: "spans", tab: "Spans", title: "Spans", watches: ["spans.", "view"],
	applies: (scope, recording) => summariesOf(scope, recording).length > 0,
	create({ tools, body }, recording) {
		const names = appendWithId(append(tools, "label", "Name "), "select", "spans-name");
		const choices = appendWithId(tools, "div", "slow", "choices");
		const range = new Remarks(body, "spans-range", "unranged");
		const tiles = appendWithId(body, "dl", "spans-tiles", "figures");
		const charts = append(body, "div"), pair = append(charts, "div", "", "heat");
		const grid = new TimeGrid(pair, "heat", "Heat map of spans", charts);
		const histogram = appendWithId(pair, "div", "spans-histogram");
		const legend = addLegend(charts), remarks = new Remarks(body, "spans-remarks");

		return {
			show(stretch) {
				const { summary, explained, percent } = chosenSpans(stretch), { heat } = summary;
				const slowFrom = explained.slow.count ? explained.slow.from_ns : Infinity;

				listSpanNames(names, summariesOf(stretch.scope, recording), summary);
				addSpanChoices(choices, summary, percent);
				range.show([heatRangeRemark(stretch, heat)]);
				showSpanTiles(tiles, summary);
				charts.hidden = !heat.rows.length;
				if (heat.rows.length)
					grid.show(gridOfHeat(stretch, heat, slowFrom));
				showSpanHistogram(histogram, stretch, summary, slowFrom);
				fillLegend(legend, heatLegend(slowFrom));
				remarks.show([...summary.remarks,
					document.getElementById("choices-left-out") ? CHOICES_LEFT_OUT : ""]);
			},
		};
	},
});
