// SPDX-License-Identifier: GPL-2.0-only
// Adds up a stretch of one scope. Nothing here touches the page.
/* exported Stretch, levelGroups */
"use strict";

/**
 * @typedef {[number, number]} Levels  the least and the most threads running
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {number} wall
 * @property {number} cpu
 * @property {string} [object]
 * @property {number} [start]
 * @property {number} [duration]
 * @property {number} [runs]
 * @property {string} [exit]
 */

const MAX_LEVEL_GROUPS = 12;

/** @param {number} start @param {number} end @param {number} from @param {number} to */
function overlap(start, end, from, to) {
	return Math.max(Math.min(end, to) - Math.max(start, from), 0);
}

/**
 * Each number of threads from 1 to `most`. Where those are too many, all but 1 go in groups.
 * @param {number} most @returns {Levels[]}
 */
function levelGroups(most) {
	const width = most > MAX_LEVEL_GROUPS ? Math.ceil(most / (MAX_LEVEL_GROUPS - 1)) : 1;
	/** @type {Levels[]} */
	const groups = [];

	for (let low = 1; low <= most;) {
		const high = low === 1 ? 1 : Math.min(Math.ceil(low / width) * width, most);

		groups.push([low, high]);
		low = high + 1;
	}
	return groups;
}

class Stretch {
	/**
	 * It is widened to whole buckets.
	 * @param {Recording} recording @param {Scope} scope
	 * @param {number} from @param {number} to
	 */
	constructor(recording, scope, from = 0, to = scope.elapsed_ns) {
		const width = scope.bucket_ns, count = Math.max(Math.ceil(scope.elapsed_ns / width), 1);
		const first = Math.min(Math.max(Math.floor(from / width), 0), count - 1);
		const end = Math.min(Math.max(Math.ceil(to / width), first + 1), count);

		this.recording = recording;
		this.scope = scope;
		this.whole = first === 0 && end === count;
		this.from = first * width;
		this.to = Math.min(end * width, scope.elapsed_ns);
		this.elapsed = this.to - this.from;
		this.shares = rowsBetween(scope.shares, "bucket", first, end);
		this.calls = rowsBetween(scope.calls, "bucket", first, end);
		this.cpu = this.shares.cpu.reduce((sum, ns) => sum + ns, 0);
		this.idle = this.whole ? scope.idle_ns : this.idleInside();
	}

	/** As in gaps.c, the short gaps count as spread evenly. */
	idleInside() {
		const { gaps, idle_ns: idle, elapsed_ns: elapsed } = this.scope;
		let placed = 0, inside = 0;

		gaps.start.forEach((start, i) => {
			placed += gaps.length[i];
			inside += overlap(start, start + gaps.length[i], this.from, this.to);
		});
		if (placed >= idle || placed >= elapsed)
			return Math.min(inside, idle);
		return inside + (idle - placed) * (this.elapsed - inside) / (elapsed - placed);
	}

	/** @param {(share: number) => number} nameOf @returns {Map<number, Row>} */
	sharesBy(nameOf) {
		const { wall, cpu } = this.shares, rows = new Map();

		for (let i = 0; i < wall.length; i++) {
			const name = nameOf(i);

			if (!rows.has(name))
				rows.set(name, { name: this.recording.names[name], wall: 0, cpu: 0 });
			rows.get(name).wall += wall[i];
			rows.get(name).cpu += cpu[i];
		}
		return rows;
	}

	commands() {
		return [...this.sharesBy(i => this.shares.comm[i]).values()];
	}

	steps() {
		const { bars } = this.scope, covered = new Map();
		const rows = this.sharesBy(i => bars.name[this.shares.bar[i]]);

		for (const bar of [...new Set(this.shares.bar)].sort((a, b) => a - b)) {
			const row = /** @type {Row} */ (rows.get(bars.name[bar]));
			const start = bars.start[bar], end = start + bars.length[bar];
			const exit = this.recording.names[bars.exit[bar]];

			row.start ??= start;
			row.runs = (row.runs ?? 0) + 1;
			row.duration = (row.duration ?? 0) +
				overlap(start, end, covered.get(row) ?? 0, Infinity);
			covered.set(row, Math.max(covered.get(row) ?? 0, end));
			if (!row.exit || (exit !== "?" && ["?", "0"].includes(row.exit)))
				row.exit = exit;
		}
		return [...rows.values()];
	}

	/**
	 * Adds up sampled time into `count` bins.
	 * @param {number} count @param {(call: number) => number} binOf
	 * @param {string} weight @param {Levels} levels
	 */
	callsBy(count, binOf, weight, [least, most] = [0, Infinity]) {
		const { parallelism, [weight]: units } = this.calls, sums = new Float64Array(count);

		for (let i = 0; i < units.length; i++)
			if (parallelism[i] >= least && parallelism[i] <= most)
				sums[binOf(i)] += units[i];
		return sums.map(sum => sum * this.recording.unit_ns);
	}

	/** @param {Levels} levels @returns {Row[]} */
	functions(levels) {
		const { functions, nodes, names } = this.recording, { node, otherFunction } = this.calls;
		const binOf = (/** @type {number} */ i) =>
			otherFunction[i] ? otherFunction[i] - 1 : nodes.function[node[i]];
		const [wall, cpu] = ["wall", "cpu"].map(
			weight => this.callsBy(functions.sym.length, binOf, weight, levels));

		return Array.from(functions.sym, (sym, i) => (
			{ name: names[sym], object: names[functions.dso[i]], wall: wall[i], cpu: cpu[i] }
		)).filter(row => row.wall || row.cpu);
	}

	/** The time with 0, 1, 2... threads running. It is exact for the whole scope. */
	levels() {
		const exact = this.scope.parallelism_ns, { parallelism } = this.calls;

		if (this.whole)
			return exact;
		const sampled = this.callsBy(
			exact.length, i => Math.min(parallelism[i], exact.length - 1), "wall");

		return [this.idle, ...sampled.subarray(1)];
	}
}
