// SPDX-License-Identifier: GPL-2.0-only
// The critical path as a list of steps, which the arrow keys walk.
"use strict";

/**
 * @typedef {{running: number, runnable: number, blocked: number}} StateTimes
 *
 * @typedef {StateTimes & {name: number, reason: number, bar: number, start: number}} Segment
 *
 * @typedef {object} Path
 * @property {number} limit  the least percentage of the elapsed time that gets a row
 * @property {Segment[]} rows
 * @property {StateTimes} rest
 * @property {StateTimes} whole
 */

/** @type {[keyof StateTimes, title: string, colour: string][]} */
const PATH_STATES = [
	["running", "Running", "green"], ["runnable", "Runnable", "yellow"],
	["blocked", "Blocked", "red"],
];

/** @param {StateTimes} times */
function wallOf({ running, runnable, blocked }) {
	return running + runnable + blocked;
}

/** The others have a row without a name, and with a start of -1. @returns {Column<Segment>[]} */
function pathColumns(/** @type {Stretch} */ { scope, recording }, /** @type {Path} */ path) {
	return [
		{ title: "Step",
			detail: row => recording.names[row.reason]?.replace(/^\((.*)\)$/, "$1") ?? "",
			value: row => recording.names[row.name] ?? `[others, each under ${path.limit}%]` },
		{ title: "Start", value: row => row.start < 0 ? undefined : row.start, ascending: true,
			format: ns => formatOffset(ns, scope.elapsed_ns) },
		{ title: "Wall", value: wallOf, format: formatTime },
		{ title: "Latency", value: wallOf, format: ns => formatPercent(ns, scope.elapsed_ns) },
		...PATH_STATES.map(([state, title]) => (
			{ title, value: (/** @type {Segment} */ row) => row[state] || undefined,
				format: formatTime })),
	];
}

class PathView {
	/** @param {Card} card @param {Recording} recording */
	constructor({ tools, body }, { scopes: [{ paths }] }) {
		this.limit = addSwitch(tools, "path.limit", "The shortest step",
			paths.map(({ limit }) => [String(limit), `Over ${limit}%`]));
		this.states = append(body, "div", "", "states");
		this.legend = Object.assign(addLegend(body), { id: "path-states" });
		this.base = appendWithId(body, "p", "path-base", "status");
		/** @type {DataTable<Segment>} */
		this.table = new DataTable(body, "path", tools);
		append(body, "p", "Keys, in the list: ↑ ↓ Home End walk the path.", "hint");
	}

	/** @param {Stretch} stretch */
	show(stretch) {
		const { scope } = stretch, bar = chosenBar(scope);
		const path = scope.paths.find(({ limit }) => String(limit) === this.limit()) ??
			scope.paths[0];
		const rows = path.rows.filter(
			row => row.start < stretch.to && row.start + wallOf(row) > stretch.from);
		const ofBar = rows.filter(row => row.bar === bar), at = address.number("path.at", -1);
		const chosen = ofBar.find(row => row.start === at) ?? (bar < 0 ? null : ofBar[0]);

		if (stretch.whole && wallOf(path.rest))
			rows.push({ ...path.rest, name: -1, reason: -1, bar: -1, start: -1 });
		this.showStates(path.whole);
		this.base.textContent =
			`Latency is of the elapsed time, ${formatTime(scope.elapsed_ns)}. ` +
			(stretch.whole ? "" : "These steps meet the range. Their times are whole.");
		this.table.show({
			columns: pathColumns(stretch, path), rows, sorted: "Start", walks: true,
			share: row => wallOf(row) / scope.elapsed_ns, chosen: row => row === chosen,
			empty: `No step of the path in the range takes ${path.limit}% of the elapsed time.`,
			choose: (row, walking) => address.set({
				"path.at": row.start < 0 ? "" : row.start, "step": row.bar < 0 ? "" : row.bar,
				...row.bar < 0 ? {} : keysToReveal(scope, row.bar),
			}, walking ? "walk" : ""),
		});
	}

	/** @param {StateTimes} times */
	showStates(times) {
		this.states.replaceChildren();
		for (const [state, , colour] of PATH_STATES)
			Object.assign(append(this.states, "i").style, { background: `var(--${colour})`,
				width: formatPercent(times[state], wallOf(times)) });
		fillLegend(this.legend, PATH_STATES.map(
			([state, , colour]) => [`${state} ${formatTime(times[state])}`, colour]));
	}
}

registerView({
	id: "path", tab: "Path", tabTitle: "Critical path", title: "Critical path",
	watches: ["path.", "step"], applies: (_, recording) => recording === recording.whole,
	create(card, recording) {
		if (recording.scopes[0].paths.length)
			return new PathView(card, recording);
		appendWithId(card.body, "p", "path-empty", "empty").textContent = recording.hasWall ?
			"This is no build that was recorded whole, so its path needs: wplat record --off-cpu" :
			whyNoWall(recording, "critical path");
		return { show() {} };
	},
});
