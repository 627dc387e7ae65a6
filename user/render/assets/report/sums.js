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
 * @property {number} [idle]  the idle time in which a step was waited for
 * @property {number} [samples]
 * @property {number} [rss]
 * @property {number} [slack]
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

/** Rounded down, and exact. @param {number} value @param {number} part @param {number} whole */
function scaleExactly(value, part, whole) {
	return whole ? Number(BigInt(value) * BigInt(part) / BigInt(whole)) : 0;
}

/** @param {ArrayLike<number>} values */
function sumOf(values) {
	let sum = 0;

	for (let i = 0; i < values.length; i++)
		sum += values[i];
	return sum;
}

/**
 * The cells that are known to lie in those buckets. One that has a reach may lie in so many more.
 * @param {Table} table @param {number} first @param {number} end @returns {Table}
 */
function cellsBetween(table, first, end) {
	const cells = rowsBetween(table, "bucket", first, end), { bucket, reach } = cells;
	const inside = (/** @type {number} */ _, /** @type {number} */ i) => bucket[i] + reach[i] < end;

	return bucket.every(inside) ? cells : Object.fromEntries(
		Object.entries(cells).map(([name, values]) => [name, values.filter(inside)]));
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

/**
 * The first of the buckets that hold a stretch, the one after the last, and the number of all.
 * @param {Scope} scope @param {number} from @param {number} to
 */
function bucketsOf({ bucket_ns: width, elapsed_ns: elapsed }, from, to) {
	const count = Math.max(Math.ceil(elapsed / width), 1);
	const first = Math.min(Math.max(Math.floor(from / width), 0), count - 1);

	return [first, Math.min(Math.max(Math.ceil(to / width), first + 1), count), count];
}

class Stretch {
	/**
	 * It is widened to whole buckets.
	 * @param {Recording} recording @param {Scope} scope
	 * @param {number} from @param {number} to
	 */
	constructor(recording, scope, from = 0, to = scope.elapsed_ns) {
		const width = scope.bucket_ns, [first, end, count] = bucketsOf(scope, from, to);

		this.recording = recording;
		this.scope = scope;
		this.first = first;
		this.end = end;
		this.whole = first === 0 && end === count;
		this.from = first * width;
		this.to = Math.min(end * width, scope.elapsed_ns);
		this.elapsed = this.to - this.from;
		this.shares = this.whole ? scope.shares : cellsBetween(scope.shares, first, end);
		this.idles = this.whole ? scope.idles : cellsBetween(scope.idles, first, end);
		this.calls = this.whole ? scope.calls : cellsBetween(scope.calls, first, end);
		/** What the samples' times are multiplied by, so that they fit. */
		this.fit = 1;
		this.idle = scope.idle_ns;
		this.unplaced = { wall: 0, cpu: 0 };
		if (!this.whole)
			this.balance(first, end, count);
		/** Idle time lies in no span. */
		this.idleInRows = scope.in_spans ? 0 : this.idle;
		this.cpu = sumOf(this.shares.cpu) * this.fit + this.unplaced.cpu;
		/** What Latency is a percentage of. As in measure.c, perf's leaves idle time out. */
		this.latencyBase = recording.weights !== "perf" ? this.elapsed :
			sumOf(this.shares.wall) * this.fit + this.unplaced.wall;
	}

	/**
	 * As balance.c does, for the time before the stretch, in it and after it.
	 * @param {number} first @param {number} end @param {number} count
	 */
	balance(first, end, count) {
		const { shares, buckets, bucket_ns: width, elapsed_ns: elapsed } = this.scope;
		const parts = [[0, first], [first, end], [end, count]].map(([from, to]) => {
			const cells = cellsBetween(shares, from, to), wall = sumOf(cells.wall);
			const idle = sumOf(buckets.idle.subarray(from, to));
			const room = Math.min(to * width, elapsed) - Math.min(from * width, elapsed) - idle;
			const kept = Math.min(wall, room), cpu = sumOf(cells.cpu);

			return { idle, fit: wall ? kept / wall : 1, wall: kept, spare: room - kept,
				cpu: wall ? scaleExactly(cpu, kept, wall) : cpu };
		});
		const total = (/** @type {"idle" | "wall" | "cpu" | "spare"} */ field) =>
			sumOf(parts.map(part => part[field]));
		const spare = total("spare"), [before, inside] = parts.map(part => part.spare);
		const share = (/** @type {number} */ amount) =>
			scaleExactly(amount, before + inside, spare) - scaleExactly(amount, before, spare);
		const shortGaps = Math.min(Math.max(this.scope.idle_ns - total("idle"), 0), spare);
		const unplaced = sumOf(shares.wall) - total("wall");
		const both = share(Math.min(shortGaps + unplaced, spare));

		this.fit = parts[1].fit;
		this.idle = this.recording.weights === "cpu" ? 0 : parts[1].idle + share(shortGaps);
		this.unplaced = {
			wall: unplaced && Math.max(both - share(shortGaps), 0),
			cpu: share(sumOf(shares.cpu) - total("cpu")),
		};
	}

	/** @param {(share: number) => number} nameOf @returns {Map<number, Row>} */
	sharesBy(nameOf) {
		const { wall, cpu, samples } = this.shares, rows = new Map();

		for (let i = 0; i < wall.length; i++) {
			const name = nameOf(i);

			if (!rows.has(name))
				rows.set(name, { name: this.recording.names[name], wall: 0, cpu: 0, samples: 0 });
			const row = rows.get(name);

			row.wall += wall[i];
			row.cpu += cpu[i];
			row.samples += samples?.[i] ?? 0;
		}
		for (const row of rows.values()) {
			row.wall = Math.round(row.wall * this.fit);
			row.cpu = Math.round(row.cpu * this.fit);
		}
		return rows;
	}

	commands() {
		return [...this.sharesBy(i => this.shares.comm[i]).values()];
	}

	/**
	 * Gives each step's row its idle time, and returns the bars that had any.
	 * @param {Map<number, Row>} rows
	 */
	chargeIdle(rows) {
		const { bar, ns } = this.idles, charged = [];

		for (let i = 0, left = this.idle; i < ns.length && left; i++) {
			const name = this.scope.bars.name[bar[i]], part = Math.min(ns[i], left);
			const row = rows.get(name) ?? { name: this.recording.names[name], wall: 0, cpu: 0 };

			row.idle = (row.idle ?? 0) + part;
			left -= part;
			rows.set(name, row);
			charged.push(bar[i]);
		}
		return charged;
	}

	steps() {
		const { bars } = this.scope, covered = new Map();
		const rows = this.sharesBy(i => bars.name[this.shares.bar[i]]);
		const waitedFor = this.chargeIdle(rows);

		for (const bar of [...new Set([...this.shares.bar, ...waitedFor])].sort((a, b) => a - b)) {
			const row = /** @type {Row} */ (rows.get(bars.name[bar]));
			const start = bars.start[bar], end = start + bars.length[bar];
			const exit = this.recording.names[bars.exit[bar]];

			row.start ??= start;
			row.rss = Math.max(row.rss ?? 0, bars.rss[bar]);
			if (bars.slack[bar])
				row.slack = Math.min(row.slack ?? Infinity, bars.slack[bar] - 1);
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
		return weight === "samples" ? sums :
			sums.map(sum => sum * this.recording.unit_ns * this.fit);
	}

	/** @param {Levels} levels @returns {Row[]} */
	functions(levels) {
		const { functions, nodes, names } = this.recording, { node, otherFunction } = this.calls;
		const binOf = (/** @type {number} */ i) =>
			otherFunction[i] ? otherFunction[i] - 1 : nodes.function[node[i]];
		const weights = ["wall", "cpu", ...this.recording.hasSamples ? ["samples"] : []];
		const [wall, cpu, samples] = weights.map(
			weight => this.callsBy(functions.sym.length, binOf, weight, levels));

		return Array.from(functions.sym, (sym, i) => ({
			name: names[sym], object: names[functions.dso[i]], wall: wall[i], cpu: cpu[i],
			samples: samples?.[i],
		})).filter(row => row.wall || row.cpu || row.samples);
	}

	/** The time with 0, 1, 2... threads running. It is exact for the whole scope. */
	levels() {
		return this.whole && !this.scope.in_spans ? this.scope.parallelism_ns :
			this.sampledLevels();
	}

	sampledLevels() {
		const count = this.scope.parallelism_ns.length, { parallelism } = this.calls;
		const sampled = this.callsBy(count, i => Math.min(parallelism[i], count - 1), "wall");

		return [this.idleInRows, ...sampled.subarray(1)];
	}
}
