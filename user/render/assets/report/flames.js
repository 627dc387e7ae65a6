// SPDX-License-Identifier: GPL-2.0-only
// The flame graph of running time.
/* exported baseOf, whyEmpty */
"use strict";

/** By enum call_kind, and one more. @type {LegendEntry[]} */
const FLAME_KINDS = [
	["command", "slate"], ["user code", "orange"], ["kernel", "blue"], ["no known code", "grey"],
	["idle", "hatched", "hatched"],
];
const KIND_KERNEL = 2, KIND_NO_CODE = 3, KIND_IDLE = 4;

/**
 * The weights that a recording has. Where its samples are not a clock's, they come first: a
 * function's time is then only the time that led up to them.
 * @param {Recording} recording @returns {Choices}
 */
function weightChoices(recording) {
	/** @type {Choices} */
	const cpu = [["cpu", recording.info.unit ? "Events" : "CPU"]];
	/** @type {Choices} */
	const samples = recording.hasSamples ? [["samples", `Samples of ${eventName(recording)}`]] : [];

	return recording.hasWall ? [...samples, ["wall", "Wall"], ...cpu] : cpu;
}

/**
 * What is 100% for a weight, in every view and in the terminal.
 * @param {Stretch} stretch @param {string} weight
 * @returns {{base: number, baseName: string, format: (value: number) => string}}
 */
function baseOf(stretch, weight) {
	const { recording } = stretch, where = stretch.whole ? "" : " in the range";

	if (weight === "samples")
		return { base: sumOf(stretch.shares.samples), baseName: `all${where}`,
			format: count => `${formatCount(count)} sample${count === 1 ? "" : "s"}` };
	if (weight === "cpu")
		return { base: stretch.cpu, format: cost => formatCost(cost, recording),
			baseName: `the ${recording.info.unit ? "events" : "CPU time"}${where}` };
	return { base: stretch.latencyBase, format: formatTime,
		baseName: `the ${recording.weights === "perf" ? "busy" : "elapsed"} time${where}` };
}

/** Names a choice only if undoing it would show something. @param {Stretch} stretch */
function whyEmpty(stretch, levels = chosenLevels()) {
	const { scope, calls } = stretch;

	if (!scope.calls.node.length)
		return scope.in_spans ? "Nothing ran in these spans." : "Nothing ran in this scope.";
	if (!scope.calls.cpu.some(Boolean))
		return "All its samples together stand for less than 1 us: record for longer.";
	if (levels[0] && calls.cpu.some(Boolean))
		return `No sample was taken with ${levelsLabel(levels)} running: choose another number.`;
	return stretch.whole ? "Its samples have none of this weight: choose another." :
		"No sample lies in the range: widen it.";
}

/** Two nodes follow the recorded ones: unplaced and idle time. @param {Recording} recording */
function treeOfCalls({ nodes, names }) {
	const count = nodes.name.length, back = new Float64Array(count + 2);
	const kinds = new Float64Array(count + 2), labels = ["all"];

	for (let node = 1; node < count; node++)
		labels.push(names[nodes.name[node]]);
	labels.push("[unplaced]", "[idle]");
	back.set(nodes.back);
	back.set([count, count + 1], count);
	kinds.set(nodes.kind);
	kinds.set([KIND_NO_CODE, KIND_IDLE], count);
	return new CallTree(labels, kinds, back);
}

/** @param {Stretch} stretch @param {number} count  of the tree's nodes @param {string} weight */
function selfCosts(stretch, count, weight) {
	const { node } = stretch.calls, levels = chosenLevels();
	const self = stretch.callsBy(count, i => node[i], weight, levels);

	if (!levels[0] && (weight === "wall" || weight === "cpu"))
		self[count - 2] = stretch.unplaced[weight];
	if (!levels[0] && weight === "wall" && stretch.recording.weights === "ledger")
		self[count - 1] = stretch.idleInRows;
	return self;
}

registerView({
	id: "flame", tab: "Profile", title: "Flame graph", watches: ["flame.", "weight", "running"],
	create({ tools, body }, recording) {
		const weight = addSwitch(tools, "weight", "Weight", weightChoices(recording));
		const running = recording.hasWall ? addSelect(tools, "running", "Running", []) : null;
		const graph = new FlameGraph(body, "flame", tools), tree = treeOfCalls(recording);

		if (recording.info.stacks === "none")
			appendWithId(body, "p", "flame-flat", "empty").textContent =
				"This recording has no call stacks: record with -g.";
		return {
			show(stretch) {
				running?.replaceChildren(
					...levelChoices(stretch.scope).map(([value, text]) => new Option(text, value)));
				graph.show({
					tree, self: selfCosts(stretch, tree.names.length, weight()),
					...baseOf(stretch, weight()), kindsByName: { "[kernel]": KIND_KERNEL },
					note: weight() === "wall" ? describeLevels(stretch) : "",
					legend: FLAME_KINDS.slice(0, recording.hasWall ? undefined : KIND_IDLE),
					empty: whyEmpty(stretch),
				});
			},
		};
	},
});
