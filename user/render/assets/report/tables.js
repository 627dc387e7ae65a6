// SPDX-License-Identifier: GPL-2.0-only
// The tables of steps, commands and functions.
"use strict";

/** A row's part of the elapsed time. @param {Row} row */
function elapsedOf(row) {
	return row.wall + (row.idle ?? 0);
}

/** @param {Stretch} stretch @param {boolean} withIdle @returns {Column<Row>[]} */
function measureColumns({ recording, latencyBase, cpu }, withIdle) {
	const { hasWall } = recording, skipsIdle = recording.weights === "perf";
	/** @type {(Column<Row> | false)[]} */
	const columns = [
		hasWall && { title: "Wall", value: row => row.idle && !row.wall ? undefined : row.wall,
			format: formatTime },
		hasWall && withIdle &&
			{ title: "Idle", value: row => row.idle || undefined, format: formatTime },
		hasWall && { title: "Latency", format: ns => formatPercent(ns, latencyBase),
			value: row => skipsIdle && !row.cpu ? undefined : elapsedOf(row) },
		{ title: recording.info.unit ? "Events" : "CPU", value: row => row.cpu || undefined,
			format: recording.info.unit ? formatCount : formatTime },
		{ title: "Overhead", value: row => row.cpu || undefined,
			format: ns => formatPercent(ns, cpu) },
		hasWall && { title: "Parallelism", format: threads => fixed(threads, 1),
			value: row => row.cpu && row.wall ? row.cpu / row.wall : undefined },
		recording.hasSamples &&
			{ title: "Samples", value: row => row.samples || undefined, format: formatCount },
	];

	return columns.filter(column => column !== false);
}

/** @type {Record<string, (stretch: Stretch) => Column<Row>[]>} */
const TABLE_COLUMNS = {
	steps: stretch => [
		{ title: "Step", value: ({ name, runs = 0 }) =>
			runs > 1 ? `${name} (${formatCount(runs)} runs)` : name },
		...measureColumns(stretch, true),
		{ title: "Start", value: row => row.start, ascending: true,
			format: ns => formatOffset(ns, stretch.scope.elapsed_ns) },
		{ title: "Duration", value: row => row.duration, format: formatTime },
		...stretch.scope.bars.slack.some(Boolean) ? [/** @type {Column<Row>} */ (
			{ title: "Slack", value: row => row.slack, format: formatTime, ascending: true })] : [],
		{ title: "Peak RSS", value: row => row.rss || undefined,
			format: bytes => `${fixed(bytes / 1e6, 1)} MB` },
		{ title: "Exit", value: row => row.exit },
	],
	commands: stretch => [
		{ title: "Command", value: row => row.name },
		...measureColumns(stretch, false),
	],
	functions: stretch => [
		{ title: "Function", value: row => row.name },
		{ title: "Object", value: row => row.object },
		...measureColumns(stretch, false),
	],
};

/** @param {Stretch} stretch @param {string} by @param {Levels} levels */
function tableRows(stretch, by, levels) {
	const rows = by === "functions" ? stretch.functions(levels) :
		by === "steps" ? stretch.steps() : stretch.commands();
	const idle = stretch.idleInRows - sumOf(rows.map(row => row.idle ?? 0));

	if (idle && !levels[0])
		rows.push(by === "steps" ? { name: "[idle]", wall: 0, idle, cpu: 0 } :
			{ name: "[idle]", wall: idle, cpu: 0 });
	if (stretch.unplaced.wall && !levels[0])
		rows.push({ name: "[unplaced]", ...stretch.unplaced });
	return rows;
}

/** @param {Stretch} stretch @param {string} by */
function describeTable(stretch, by) {
	const of = (/** @type {string} */ weight) => {
		const { base, baseName, format } = baseOf(stretch, weight);

		return `of ${baseName}, ${format(base)}`;
	};

	if (!stretch.recording.hasWall)
		return `Overhead is ${of("cpu")}.`;
	return `Latency is ${of("wall")}; Overhead ${of("cpu")}. ` +
		(by === "functions" ? describeLevels(stretch) :
			chosenLevels()[0] ? "The choice of running threads filters only functions." : "");
}

registerView({
	id: "table", tab: "Profile", title: "Table", watches: ["table.", "running"],
	create({ tools, body }, recording) {
		const by = addSwitch(tools, "table.by", "Rows",
			[["steps", "Steps"], ["commands", "Commands"], ["functions", "Functions"]]);
		const base = appendWithId(body, "p", "table-base", "status");
		/** @type {DataTable<Row>} */
		const table = new DataTable(body, "table", tools);

		return {
			show(stretch) {
				/** @type {Levels} */
				const levels = by() === "functions" ? chosenLevels() : [0, Infinity];
				const bySamples = recording.hasWall && recording.hasSamples && by() === "functions";

				base.textContent = describeTable(stretch, by());
				table.show({
					columns: TABLE_COLUMNS[by()](stretch), rows: tableRows(stretch, by(), levels),
					sorted: bySamples ? "Samples" : !recording.hasWall ? "Overhead" :
						by() === "steps" ? "Latency" : "Wall",
					share: row => recording.hasWall ? elapsedOf(row) / stretch.elapsed :
						row.cpu / stretch.cpu,
					empty: whyEmpty(stretch, levels),
				});
			},
		};
	},
});
