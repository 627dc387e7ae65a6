// SPDX-License-Identifier: GPL-2.0-only
// Unpacks what html_data.c wrote. These files are joined into one script, in the order of assets.c.
/* exported unpack */
"use strict";

/**
 * @typedef {Record<string, Float64Array>} Table  columns of equal length
 *
 * @typedef {object} Scope  its times are nanoseconds from its own start
 * @property {string} name
 * @property {number} elapsed_ns
 * @property {number} idle_ns
 * @property {number} bucket_ns
 * @property {number[]} parallelism_ns
 * @property {Finding[]} findings
 * @property {Note[]} notes
 * @property {Path[]} paths  the critical path, at each limit; none if it is unknown
 * @property {Record<string, Table>} tables  all that were written for this scope
 * @property {Record<string, number>} [in_spans]  their times, if the rows are only of spans
 * @property {{at_ns: number, missing_ns: number, cause: string}[]} [recording_gaps]
 *     where time that was not recorded is left out of its clock
 * @property {number} offset_ns  from the start of the recording
 * @property {WaitTable[]} [waits]
 * @property {FramePlace} [sleep_flame]
 * @property {FramePlace} [span_flame]
 * @property {Threads} [threads]
 * @property {SpanSummary[]} [spans]
 * @property {Forecast} [prediction]
 * @property {Comparison} [comparison]
 * @property {Table} bars  runs of steps
 * @property {Table} gaps
 * @property {Table} buckets  the idle time that is known to lie in each
 * @property {Table} marks  where the critical path lies on bars
 * @property {Table} shares  exact time by bucket, bar and command
 * @property {Table} idles  by bucket and bar: the idle time in which that step was waited for
 * @property {Table} calls  sampled time by bucket, node and parallelism, in units
 *
 * @typedef {object} Recording
 * @property {string} engine
 * @property {string} weights
 * @property {number} has_switches  even if it has no wall time, since it counts an event
 * @property {boolean} hasWall
 * @property {boolean} hasSamples  counts of them, since their event is no clock
 * @property {Note[]} notes
 * @property {number} unit_ns
 * @property {Record<string, string>} info
 * @property {string[]} step_kinds
 * @property {string[]} causes
 * @property {string[]} names
 * @property {Table} functions
 * @property {Table} nodes
 * @property {Record<string, Table>} tables  all that are not one scope's
 * @property {string[]} span_names  these three are the filter by spans that it was made with
 * @property {string} slowest
 * @property {number} has_span_filter
 * @property {Recording} whole  the page's first data, which may be itself
 * @property {Scope[]} scopes
 */

class Reader {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	number() {
		let value = 0;

		for (let worth = 1; ; worth *= 128) {
			const byte = this.bytes[this.at++];

			value += (byte & 127) * worth;
			if (!(byte & 128))
				return value;
		}
	}

	sized() {
		const size = this.number();

		return this.bytes.subarray(this.at, this.at += size);
	}

	text() {
		return new TextDecoder().decode(this.sized());
	}

	/** Its values are decoded on first use. @param {Table} table @param {string} name */
	addColumn(table, name) {
		const differences = this.number(), count = this.number(), reader = new Reader(this.sized());
		const get = () => Object.defineProperty(table, name,
			{ value: reader.values(count, differences) })[name];

		Object.defineProperty(table, name, { get, enumerable: true, configurable: true });
	}

	/** @param {number} count @param {number} differences */
	values(count, differences) {
		const values = new Float64Array(count);

		for (let i = 0, sum = 0; i < values.length; i++) {
			const value = this.number();

			if (differences)
				sum += value % 2 ? -(value + 1) / 2 : value / 2;
			values[i] = differences ? sum : value;
		}
		return values;
	}
}

/**
 * The first index whose value is at least `value`.
 * @param {Float64Array} sorted @param {number} value
 */
function firstAtLeast(sorted, value) {
	let low = 0;

	for (let high = sorted.length; low < high;) {
		const middle = (low + high) >>> 1;

		if (sorted[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/**
 * The rows from `first` up to `end` in a sorted column.
 * @param {Table} table @param {string} column @param {number} first @param {number} end
 * @returns {Table}
 */
function rowsBetween(table, column, first, end) {
	const from = firstAtLeast(table[column], first), to = firstAtLeast(table[column], end);

	return Object.fromEntries(
		Object.entries(table).map(([name, values]) => [name, values.subarray(from, to)]));
}

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64), bytes = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));

	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Data of some spans has only the names that the `whole` lacks.
 * @param {string} base64 @param {Recording} [whole] @returns {Promise<Recording>}
 */
async function unpack(base64, whole) {
	const reader = new Reader(await inflate(base64));
	/** @type {Recording} */
	const recording = { ...JSON.parse(reader.text()),
		names: (whole?.names ?? []).concat(reader.text().split("\n").slice(0, -1)) };
	/** @type {Record<string, Table>[]} The tables of the whole recording, and then each scope's. */
	const groups = [{}];

	while (reader.at < reader.bytes.length) {
		const [name, column] = reader.text().split(".");

		if (name === "scope")
			groups.push({});
		reader.addColumn(groups[groups.length - 1][name] ??= {}, column);
	}
	const [shared, ...own] = groups;

	recording.scopes.forEach((scope, place) => {
		const { bars, buckets, gaps } = scope.tables = own[place];

		Object.assign(scope, { bars, buckets, gaps });
		for (const name of /** @type {const} */ (["marks", "shares", "idles", "calls"]))
			scope[name] = own.length === 1 ? shared[name] :
				rowsBetween(shared[name], "place", place, place + 1);
	});
	return Object.assign(recording, { functions: shared.functions, nodes: shared.nodes,
		tables: shared, whole: whole ?? recording,
		hasWall: recording.weights !== "cpu", hasSamples: "samples" in shared.calls });
}
