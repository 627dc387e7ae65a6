// SPDX-License-Identifier: GPL-2.0-only
// The flame graph of sleep, or of the whole length of the chosen spans.
/* exported framesOf, leftOutRemark */
"use strict";

/**
 * @typedef {object} FramePlace  where a scope's frames are in a table of the recording
 * @property {number} first
 * @property {number} count
 * @property {number} nr_left_out
 * @property {number} widest_left_out_ns
 */

/** @type {WeakMap<FramePlace, {tree: CallTree, columns: Table}>} */
const BUILT_FRAMES = new WeakMap();

/** @param {Recording} recording @param {string} table @param {FramePlace} place */
function framesOf({ tables, names }, table, place) {
	const known = BUILT_FRAMES.get(place);

	if (known)
		return known;
	const columns = Object.fromEntries(Object.entries(tables[table]).map(
		([name, values]) => [name, values.subarray(place.first, place.first + place.count)]));
	const labels = Array.from(columns.name, (id, node) => node ? names[id] : "all");
	const built = { tree: new CallTree(labels, columns.kind, columns.back), columns };

	BUILT_FRAMES.set(place, built);
	return built;
}

/** @param {FramePlace} place */
function leftOutRemark({ nr_left_out: count, widest_left_out_ns: widest }) {
	return !count ? "" : `${formatCount(count)} frames of ${formatTime(widest)} or less ` +
		"are left out. Their time is in their callers.";
}

for (const [id, table, title, baseName, weight] of /** @type {const} */ ([
	["sleep", "sleep_flame", "Off-CPU flame graph", "all threads' sleep", "off-cpu"],
	["length", "span_flame", "The spans' whole length, on and off a CPU", "their length", "span"],
]))
	registerView({
		id, title, tab: id === "sleep" ? "Waits" : "Spans", watches: [`${id}.`],
		applies: scope => Boolean(scope[table]),
		create({ tools, body }, recording) {
			const range = new Remarks(body, `${id}-range`, "unranged");
			const graph = new FlameGraph(body, id, tools);
			const remarks = new Remarks(body, `${id}-remarks`);

			return {
				show(stretch) {
					const place = /** @type {FramePlace} */ (stretch.scope[table]);
					const { tree, columns } = framesOf(recording, table, place);

					range.show([wholeTimeRemark(stretch, `export --weight ${weight}`)]);
					graph.show({ tree, self: columns.self, format: formatTime, baseName,
						legend: FLAME_KINDS.slice(0, KIND_IDLE),
						kindsByName: { "[kernel]": KIND_KERNEL } });
					remarks.show([leftOutRemark(place)]);
				},
			};
		},
	});
