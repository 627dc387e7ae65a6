// SPDX-License-Identifier: GPL-2.0-only
// The tables of wplat waits: sleep by object and holder, and who had the CPU.
"use strict";

/**
 * @typedef {Record<string, any>} WaitRow  as in the JSON of wplat waits
 *
 * @typedef {object} WaitTable
 * @property {string} id
 * @property {string} options  that give it on the command line
 * @property {WaitRow[]} [rows]  absent if the recording has too many waits
 * @property {number} nr_left_out
 * @property {number} [left_out_ns]
 * @property {number} [is_lower_bound]
 * @property {string[]} notes
 */

/** @type {Record<string, {name: string, time: string, about: string, keys: string[]}>} */
const WAIT_TABLES = {
	sleep: { name: "All sleep", time: "Blocked",
		keys: ["comm", "reason", "syscall", "object", "blamed", "waker"],
		about: "Every thread's sleep, even while others ran. It can exceed the elapsed time." },
	object: { name: "Object", time: "Blocked", keys: ["object", "object_kind"],
		about: "Sleep by what it was on. Choose a row to see who waited." },
	holder: { name: "Holder", time: "Blocked", keys: ["holder"],
		about: "Sleep by who had the lock, or the other end. Choose a row to see who waited." },
	locks: { name: "Locks", time: "Blocked", keys: ["object", "holder"],
		about: "Sleep on locks, by stack. Choose a row to see what the holder did meanwhile." },
	neighbour: { name: "Neighbour", time: "Delay", keys: ["comm", "behind"],
		about: "The time for which threads were ready, by who had the CPU instead." },
	longest: { name: "Longest", time: "Blocked",
		keys: ["thread", "reason", "syscall", "object", "holder", "waker"],
		about: "Single sleeps. Choose one to make it the range." },
	idle: { name: "Idle", time: "Wall",
		keys: ["comm", "reason", "syscall", "object", "blamed", "waker"],
		about: "The gaps in which nothing ran, under the wait that each is put down to." },
	queue: { name: "Run queue", time: "Delay", keys: ["comm"],
		about: "Ready, but given no CPU. The percentiles are right within a factor of two." },
};

/** @type {Record<string, string>} */
const WAIT_KEY_TITLES = {
	comm: "Command", thread: "Thread", reason: "Reason", syscall: "System call",
	object: "Waited on", object_kind: "Kind", holder: "Holder", waker: "Woken by", behind: "Behind",
	blamed: "Holder or waker",
};

/** @type {Record<string, string>} */
const HOLDER_STATES = {
	unknown: "was not being recorded", running: "was running",
	runnable: "was ready, and had no CPU", blocked: "was asleep",
};

/** @param {WaitRow} row @returns {number} */
function waitTime(row) {
	return row.wall_ns ?? row.total_ns;
}

/** @param {WaitRow} row */
function waitMarks(row) {
	const marks = [["began_before", "began before"], ["unfinished", "unfinished"]]
		.filter(([key]) => row[key])
		.map(([key, words]) => row[key] < row.count ? `${formatCount(row[key])} ${words}` : words);

	return marks.join(", ");
}

/** A key that no row has a value for gets no column. @param {WaitTable} table */
function waitKeyColumns({ id, rows = [] }) {
	/** @param {string} key @param {WaitRow} row @returns {string} */
	const text = (key, row) => key === "thread" ? `${row.tid}:${row.comm}` : row[key] ?? "";

	return WAIT_TABLES[id].keys.filter((key, i) => !i || rows.some(row => text(key, row))).map(
		(key, i) => /** @type {Column<WaitRow>} */ ({
			title: WAIT_KEY_TITLES[key], value: row => text(key, row) || (i ? "" : "[none]"),
			detail: i ? undefined : waitMarks,
		}));
}

/** @param {WaitTable} table @param {Scope} scope @returns {Column<WaitRow>[]} */
function waitColumns(table, { elapsed_ns: elapsed }) {
	/** @param {string} title @param {string} field @returns {Column<WaitRow>} */
	const length = (title, field) =>
		({ title, format: formatTime, value: row => row.count ? row[field] : undefined });

	return [
		...waitKeyColumns(table),
		{ title: WAIT_TABLES[table.id].time, value: waitTime, format: formatTime },
		{ title: "Latency", value: waitTime, format: ns => formatPercent(ns, elapsed) },
		...table.id === "longest" ? [{
			title: "Start", ascending: true, value: (/** @type {WaitRow} */ row) => row.start_ns,
			format: (/** @type {number} */ ns) => formatOffset(ns, elapsed, elapsed / 10),
		}] : [
			{ title: "Times", value: (/** @type {WaitRow} */ row) => row.count || undefined,
				format: formatCount },
			length("Median", "p50_ns"), ...table.id === "queue" ? [length("p90", "p90_ns")] : [],
			length("p99", "p99_ns"), length("Longest", "max_ns"),
		],
	];
}

/** @param {WaitTable} table @returns {Partial<Listing<WaitRow>>} */
function waitActions({ id, rows = [] }) {
	if (id === "locks")
		return { walks: true, chosen: row => row === chosenLock(rows),
			choose: (row, walking) =>
				address.set({ "waits.row": rows.indexOf(row) || "" }, walking ? "waits.row" : "") };
	if (id === "longest")
		return { choose: row => address.set(rangeKeys(row.start_ns, row.start_ns + row.wall_ns)) };
	if (id === "object" || id === "holder")
		return { choose: row => address.set({ "waits.by": "", "waits.filter": row[id] }) };
	return {};
}

/** @param {WaitRow[]} rows @returns {WaitRow | undefined} */
function chosenLock(rows) {
	return rows[address.number("waits.row", 0)] ?? rows[0];
}

/** @param {WaitRow} held */
function describeHolder({ through, comm, state, syscall, object, stack }) {
	return [through && `the holder waited on ${through}, and`, comm, HOLDER_STATES[state],
		syscall && `in ${syscall}`, object && `on ${object}`].filter(Boolean).join(" ") +
		(state === "running" && !stack ? ", between samples" : "");
}

/** @param {HTMLElement} box @param {WaitRow} [row] */
function showLockStacks(box, row) {
	/** @param {string} title @param {WaitRow} owner */
	const add = (title, owner) => {
		const part = append(box, "div");

		append(part, "h3", `${formatTime(owner.wall_ns)}: ${title}`);
		const list = Object.assign(append(part, "ol", "", "stack"), { tabIndex: 0 });

		for (const name of owner.stack ?? ["no stack"])
			append(list, "li", name);
	};

	box.replaceChildren();
	box.hidden = !row;
	if (row)
		add(`waiting for ${row.object}`, row);
	for (const held of row?.holder_stacks ?? [])
		add(`meanwhile ${describeHolder(held)}`, held);
}

/** @param {WaitTable} table @param {Stretch} stretch */
function waitRemarks({ options, notes, rows, ...table }, stretch) {
	const command = commandFor(stretch, `waits ${options}`);
	const lost = table.left_out_ns ? `, with ${formatTime(table.left_out_ns)},` : "";

	return [
		table.nr_left_out ? `${formatCount(table.nr_left_out)} more rows${lost} are left out.` : "",
		table.is_lower_bound ? "Some delays were not seen, so these are lower bounds." : "",
		stretch.recording.info["off-cpu"] === "yes" ? "" :
			"For every thread's sleep, with locks and their holders, record with --off-cpu.",
		...notes,
		rows ? `From: ${command}` : "",
	];
}

registerView({
	id: "waits", tab: "Waits", title: "Waits", watches: ["waits."],
	applies: scope => Boolean(scope.waits),
	create({ tools, body }, { scopes }) {
		const by = addSwitch(tools, "waits.by", "Table",
			(scopes[0].waits ?? []).map(({ id }) => [id, WAIT_TABLES[id].name]));
		const about = append(body, "p", "", "status");
		const range = new Remarks(body, "waits-range", "unranged");
		/** @type {DataTable<WaitRow>} */
		const rows = new DataTable(body, "waits", tools);
		const stacks = appendWithId(body, "div", "waits-stacks", "stacks");
		const remarks = new Remarks(body, "waits-remarks");

		return {
			show(stretch) {
				const { scope } = stretch;
				const table = /** @type {WaitTable} */ (scope.waits?.find(({ id }) => id === by()));
				const command = `waits ${table.options}`, all = table.rows ?? [];

				about.textContent = WAIT_TABLES[table.id].about;
				range.show([wholeTimeRemark(stretch, command)]);
				rows.show({
					rows: all, columns: waitColumns(table, scope), ...waitActions(table),
					sorted: WAIT_TABLES[table.id].time,
					share: row => waitTime(row) / waitTime(all[0]),
					empty: table.rows ? "There was no such wait." :
						"The recording has too many waits for the page to hold this table. " +
						`Run: ${commandFor(stretch, command)}`,
				});
				showLockStacks(stacks, table.id === "locks" ? chosenLock(all) : undefined);
				remarks.show(waitRemarks(table, stretch));
			},
		};
	},
});

/** Opens a table, or the first if the page lacks that. @param {string} id */
function evidenceInWaits(id, filter = "") {
	return { "tab": "waits", "waits.by": id, "waits.filter": filter };
}

for (const kind of ["deadlock", "lock", "gil"])
	EVIDENCE[kind] = ({ object }, { waits }) => {
		const rows = waits?.find(({ id }) => id === "locks")?.rows ?? [];
		const row = rows.findIndex(each => each.object === object);

		return rows.length ? { ...evidenceInWaits("locks"), "waits.row": row > 0 ? row : "" } :
			evidenceInWaits("", object);
	};
for (const kind of ["slow-disk", "frequent-io"])
	EVIDENCE[kind] = () => evidenceInWaits("", "disk");
for (const kind of ["throttled-io", "reclaim"])
	EVIDENCE[kind] = ({ object }) => evidenceInWaits("", object);
for (const kind of ["neighbour", "cpu-max"])
	EVIDENCE[kind] = () => evidenceInWaits("neighbour");
EVIDENCE.pipeline = (_, { threads }) => threads ? { tab: "threads" } : evidenceInWaits("");
