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
 * @property {string[]} findings
 * @property {Record<string, number>} [in_spans]  their times, if the rows are only of spans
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
 * @property {boolean} complete
 * @property {number} lost_records
 * @property {number} unit_ns
 * @property {Record<string, string>} info
 * @property {string[]} step_kinds
 * @property {string[]} causes
 * @property {string[]} names
 * @property {Table} functions
 * @property {Table} nodes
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

	text() {
		const size = this.number();

		return new TextDecoder().decode(this.bytes.subarray(this.at, this.at += size));
	}

	column() {
		const differences = this.number(), values = new Float64Array(this.number());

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

/** @param {string} base64 @returns {Promise<Recording>} */
async function unpack(base64) {
	const reader = new Reader(await inflate(base64));
	/** @type {Recording} */
	const recording = { ...JSON.parse(reader.text()), names: reader.text().split("\n") };
	/** @type {Record<string, Table[]>} A column that comes again starts another table. */
	const tables = {};

	while (reader.at < reader.bytes.length) {
		const [name, column] = reader.text().split("."), list = tables[name] ??= [{}];

		if (column in list[list.length - 1])
			list.push({});
		list[list.length - 1][column] = reader.column();
	}
	[recording.functions] = tables.functions;
	[recording.nodes] = tables.nodes;
	recording.scopes.forEach((scope, place) => {
		scope.bars = tables.bars[place];
		scope.buckets = tables.buckets[place];
		scope.gaps = tables.gaps[place];
		for (const name of /** @type {const} */ (["marks", "shares", "idles", "calls"]))
			scope[name] = rowsBetween(tables[name][0], "place", place, place + 1);
	});
	return recording;
}
