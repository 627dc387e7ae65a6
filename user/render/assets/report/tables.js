// SPDX-License-Identifier: GPL-2.0-only
// The sortable tables of steps, commands and functions.
/* exported Tables */
"use strict";

const ROWS_AT_FIRST = 100;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | undefined} value
 * @property {(value: number, stretch: Stretch) => string} [format]  a column without is text
 */

/** A row's part of the elapsed time. @param {Row} row */
function elapsedOf(row) {
	return row.wall + (row.idle ?? 0);
}

/** @type {Column[]} */
const MEASURES = [
	{ title: "Wall", value: row => row.idle && !row.wall ? undefined : row.wall,
		format: formatTime },
	{ title: "Latency", value: elapsedOf,
		format: (ns, stretch) => formatPercent(ns, stretch.elapsed) },
	{ title: "CPU", value: row => row.cpu || undefined,
		format: (cost, stretch) => formatCost(cost, stretch.recording.info) },
	{ title: "Overhead", value: row => row.cpu || undefined,
		format: (ns, stretch) => formatPercent(ns, stretch.cpu) },
	{ title: "Parallelism", value: row => row.cpu && row.wall ? row.cpu / row.wall : undefined,
		format: threads => threads.toFixed(1) },
];

/** @type {Record<string, Column[]>} */
const TABLE_COLUMNS = {
	steps: [
		{ title: "Step",
			value: row => row.name + (Number(row.runs) > 1 ? ` (${row.runs} runs)` : "") },
		MEASURES[0],
		{ title: "Idle", value: row => row.idle || undefined, format: formatTime },
		...MEASURES.slice(1),
		{ title: "Start", value: row => row.start, format: formatOffset },
		{ title: "Duration", value: row => row.duration, format: formatTime },
		{ title: "Peak RSS", value: row => row.rss || undefined,
			format: bytes => `${(bytes / 1e6).toFixed(1)} MB` },
		{ title: "Exit", value: row => row.exit },
	],
	commands: [{ title: "Command", value: row => row.name }, ...MEASURES],
	functions: [
		{ title: "Function", value: row => row.name },
		{ title: "Object", value: row => row.object },
		...MEASURES,
	],
};

class Tables {
	/** @param {boolean} hasWall */
	constructor(hasWall) {
		this.table = byId("table", HTMLTableElement);
		this.filter = byId("filter", HTMLInputElement);
		this.hasWall = hasWall;
		/** @type {Stretch} */
		this.stretch;
		/** @type {Row[]} */
		this.rows = [];
		this.view = "";
		this.sorted = "";
		this.descending = true;
		this.limit = ROWS_AT_FIRST;
		this.filter.oninput = () => this.fill();
		byId("more").onclick = () => {
			this.limit *= 5;
			this.fill();
		};
	}

	/** @param {Stretch} stretch @param {string} view @param {Levels} levels */
	show(stretch, view, levels) {
		const filtered = view === "functions" && levels[0] > 0;

		this.stretch = stretch;
		this.rows = view === "functions" ? stretch.functions(levels) :
			view === "steps" ? stretch.steps() : stretch.commands();
		const idle = stretch.idleInRows - sumOf(this.rows.map(row => row.idle ?? 0));

		if (idle && !filtered)
			this.rows.push(view === "steps" ? { name: "[idle]", wall: 0, idle, cpu: 0 } :
				{ name: "[idle]", wall: idle, cpu: 0 });
		if (stretch.unplaced.wall && !filtered)
			this.rows.push({ name: "[unplaced]", ...stretch.unplaced });
		this.limit = ROWS_AT_FIRST;
		if (view !== this.view) {
			this.view = view;
			this.makeTitles();
		}
		this.fill();
	}

	get columns() {
		return TABLE_COLUMNS[this.view].filter(
			({ title }) => this.hasWall ||
				!["Wall", "Idle", "Latency", "Parallelism"].includes(title));
	}

	makeTitles() {
		const line = document.createElement("tr");

		this.sorted = !this.hasWall ? "CPU" : this.view === "steps" ? "Latency" : "Wall";
		this.descending = true;
		for (const { title, format } of this.columns) {
			const shown = title === "CPU" && this.stretch.recording.info.unit ? "Events" : title;

			append(append(line, "th", "", format ? "" : "text"), "button", shown).onclick = () => {
				this.descending = title === this.sorted ? !this.descending :
					Boolean(format) && title !== "Start";
				this.sorted = title;
				this.fill();
			};
		}
		this.table.tHead?.replaceChildren(line);
	}

	/** Rows that have no value in the column come last, either way. */
	chosenRows() {
		const { value } = /** @type {Column} */ (this.columns.find(c => c.title === this.sorted));
		const test = matcherFor(this.filter.value), sign = this.descending ? -1 : 1;

		return this.rows.filter(row => test(row.name) || test(row.object ?? row.name))
			.map(row => ({ row, key: value(row) }))
			.sort(({ key: a }, { key: b }) => a === undefined || b === undefined ?
				Number(a === undefined) - Number(b === undefined) :
				sign * (Number(a > b) - Number(a < b)))
			.map(({ row }) => row);
	}

	/** @param {Row} row */
	addLine(row) {
		const line = append(this.table.tBodies[0], "tr"), { stretch } = this;

		line.style.setProperty("--share", this.hasWall ?
			formatPercent(elapsedOf(row), stretch.elapsed) : formatPercent(row.cpu, stretch.cpu));
		for (const { value, format } of this.columns) {
			const shown = value(row);

			if (format && typeof shown === "number")
				append(line, "td", format(shown, stretch)).dataset.value = String(shown);
			else
				append(line, "td", String(shown ?? ""), format ? "" : "text");
		}
	}

	fill() {
		const rows = this.chosenRows(), hidden = rows.length - this.limit;

		for (const title of this.table.querySelectorAll("th"))
			title.ariaSort = this.columns[title.cellIndex].title !== this.sorted ? null :
				this.descending ? "descending" : "ascending";
		this.table.tBodies[0].replaceChildren();
		for (const row of rows.slice(0, this.limit))
			this.addLine(row);
		showText("more", hidden > 0 ? `Show more (${hidden.toLocaleString("en")} left)` : "");
		showText("table-empty", rows.length ? "" : "No row matches: widen the range or filter.");
	}
}
