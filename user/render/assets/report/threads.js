// SPDX-License-Identifier: GPL-2.0-only
// A lane for each of the busiest threads: when it ran, queued and slept.
"use strict";

/**
 * @typedef {{tid: number, comm: string, first: number} & Record<`${string}_ns`, number>} Lane
 *
 * @typedef {object} Threads
 * @property {Lane[]} lanes  `first` is where a lane's cells begin in the table
 * @property {number} nr_threads
 * @property {number} cell_ns
 * @property {string} caveat
 */

/** From the bottom of a lane up. @type {[column: string, title: string, colour: string][]} */
const LANE_STATES = [
	["running", "Running", "green"], ["runnable", "Runnable", "yellow"],
	["lock", "On a lock", "red"], ["disk", "On the disk", "purple"],
	["asleep", "Other sleep", "sleep"],
];

/** @param {Lane} lane */
function laneName({ tid, comm }) {
	return `${tid}:${comm}`;
}

/** From 0 to 1. @param {Float64Array} percents @param {Lane} lane @param {GridColumn} column */
function partOfColumn(percents, lane, { first, end }) {
	let sum = 0;

	for (let cell = lane.first + first; cell < lane.first + end; cell++)
		sum += percents[cell];
	return sum / 100 / (end - first);
}

/** @param {Recording} recording @param {Lane} lane @param {GridColumn} column */
function describeLane({ tables: { lanes: cells }, names }, lane, column) {
	const parts = LANE_STATES.map(([key, title]) =>
		({ title, part: partOfColumn(cells[key], lane, column) })).filter(({ part }) => part);
	let waiting = lane.first + column.first;

	for (let cell = waiting; cell < lane.first + column.end; cell++)
		if (cells.running[cell] < cells.running[waiting])
			waiting = cell;
	const [object, culprit] = [cells.object, cells.culprit].map(
		ids => ids[waiting] ? names[ids[waiting]] : "");
	const isQueued = cells.runnable[waiting] && !object;

	return `${laneName(lane)}: ` + [
		parts.map(({ title, part }) => `${title.toLowerCase()} ${formatPercent(part, 1, 0)}`)
			.join(", ") || "nothing is recorded",
		[object && `waiting in or for ${object}`,
			culprit && `${isQueued ? "behind" : "held by"} ${culprit}`].filter(Boolean).join(", "),
	].filter(Boolean).join(" · ");
}

/** @param {Stretch} stretch @param {Threads} threads @param {number} width @returns {Grid} */
function gridOfLanes(stretch, { lanes, cell_ns: cellNs }, width) {
	const { recording } = stretch, rowHeight = lanes.length > 16 ? 16 : 28, room = rowHeight - 4;

	return {
		stretch, cellNs, rowHeight, labels: lanes.map(laneName), leastWidth: 1,
		gutter: width < 600 ? 104 : 160,
		describe: (row, column) => describeLane(recording, lanes[row], column),
		paint(brush, columns, yOf) {
			lanes.forEach((lane, row) => columns.forEach(column => {
				let used = 0;

				for (const [key, , colour] of LANE_STATES) {
					const part = partOfColumn(recording.tables.lanes[key], lane, column);
					const height = Math.min(part && Math.max(part * room, 1), room - used);

					used += height;
					if (height)
						brush.fill(colour, column.x, yOf(row) + 2 + room - used,
							column.width, height);
				}
			}));
		},
	};
}

/** @param {Scope} scope */
function threadsOf(scope) {
	return /** @type {Threads} */ (scope.threads);
}

registerView({
	id: "lanes", tab: "Threads", title: "Threads over time", watches: ["view"],
	applies: scope => Boolean(scope.threads),
	create({ body }) {
		const grid = new TimeGrid(body, "lanes", "Lanes of threads");

		addLegend(body, LANE_STATES.map(([, title, colour]) => [title.toLowerCase(), colour]));
		const remarks = new Remarks(body, "lanes-remarks");

		return {
			show(stretch) {
				const threads = threadsOf(stretch.scope), { lanes, nr_threads: count } = threads;

				grid.show(gridOfLanes(stretch, threads, body.clientWidth));
				remarks.show([
					threads.caveat,
					count === lanes.length ? "" :
						`These are the ${lanes.length} of ${formatCount(count)} threads ` +
						"that ran, queued or waited for locks the longest.",
					`A lane shows how each ${formatTime(threads.cell_ns)} was divided, ` +
						"and not the order inside that.",
				]);
			},
		};
	},
});

registerView({
	id: "threads", tab: "Threads", title: "Time by thread", watches: ["threads."],
	applies: scope => Boolean(scope.threads),
	create({ tools, body }) {
		const range = new Remarks(body, "threads-range", "unranged");
		/** @type {DataTable<Lane>} */
		const table = new DataTable(body, "threads", tools);

		return {
			show(stretch) {
				range.show([wholeTimeRemark(stretch, "waits --off-cpu -s tid")]);
				table.show({
					rows: threadsOf(stretch.scope).lanes, sorted: "Running",
					share: lane => lane.running_ns / stretch.scope.elapsed_ns,
					columns: [
						{ title: "Thread", value: laneName },
						...LANE_STATES.map(([key, title]) => ({ title, format: formatTime,
							value: (/** @type {Lane} */ lane) => lane[`${key}_ns`] || undefined })),
					],
				});
			},
		};
	},
});
