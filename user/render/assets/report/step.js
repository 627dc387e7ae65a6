// SPDX-License-Identifier: GPL-2.0-only
// The chosen step: its times and slack, what it waited for, and what waited for it.
/* exported chosenBar, keysToReveal, costsOfBar */
"use strict";

/** @typedef {{bar: number, reason: string, time: number}} Neighbour */

/** By step_link_name(). @type {Record<string, string>} */
const LINK_WORDS = {
	"sequence": "as lines of one recipe",
	"held-back": "with a slot free",
	"assumed": "probably, by the kinds of step",
	"slot": "only for a slot",
	"unknown": "for a slot, or for its work",
	"last": "and for jobs that ended sooner",
	"path": "on the critical path",
};

/** Or -1. @param {Scope} scope */
function chosenBar({ bars }) {
	const bar = address.number("step", -1);

	return bar in bars.name ? bar : -1;
}

/** Pans the timeline if the bar is out of view. @param {Scope} scope @param {number} bar */
function keysToReveal(scope, bar) {
	const [from, to] = shownPart(scope), start = scope.bars.start[bar];

	return start < to && start + scope.bars.length[bar] > from ? {} :
		viewKeys(scope, start - (to - from) / 2, start + (to - from) / 2);
}

/** @param {Scope} scope @param {number} bar */
function costsOfBar({ shares }, bar) {
	const costs = { wall: 0, cpu: 0 };

	for (let i = shares.bar.indexOf(bar); i >= 0; i = shares.bar.indexOf(bar, i + 1)) {
		costs.wall += shares.wall[i];
		costs.cpu += shares.cpu[i];
	}
	return costs;
}

/**
 * @param {Stretch} stretch @param {number} bar
 * @param {"bar" | "on"} own  the end of the links that it is at
 * @returns {Neighbour[]}
 */
function neighboursOf({ scope: { tables: { links } }, recording: { names } }, bar, own) {
	const other = links[own === "bar" ? "on" : "bar"], found = [];

	for (let i = links[own].indexOf(bar); i >= 0; i = links[own].indexOf(bar, i + 1))
		found.push({ bar: other[i], time: links.time[i], reason: names[links.file[i]] ?
			`for ${names[links.file[i]].replace(/.*\//, "")}` :
			LINK_WORDS[names[links.reason[i]]] ?? "for a file" });
	return found;
}

class StepView {
	/** @param {Card} card */
	constructor({ body }) {
		this.empty = append(body, "p", "Choose a step of the path or of the timeline, to see " +
			"what it waited for, what waited for it, and its slack.", "quiet");
		this.box = append(body, "div");
		this.name = Object.assign(appendWithId(this.box, "p", "step-name"), { tabIndex: -1 });
		this.facts = appendWithId(this.box, "dl", "step-facts");
		this.slack = appendWithId(this.box, "p", "step-slack", "hint");
		append(this.box, "h3", "It waited for");
		/** @type {DataTable<Neighbour>} */
		this.before = new DataTable(this.box, "before");
		append(this.box, "h3", "These waited for it");
		/** @type {DataTable<Neighbour>} */
		this.after = new DataTable(this.box, "after");
	}

	/** @param {Stretch} stretch */
	show(stretch) {
		const { bars } = stretch.scope, bar = chosenBar(stretch.scope);

		this.empty.hidden = bar >= 0;
		this.box.hidden = bar < 0;
		if (bar < 0)
			return;
		this.name.textContent = stretch.recording.names[bars.name[bar]];
		this.showFacts(stretch, bar);
		this.slack.textContent = bars.slack[bar] ?
			"Slack is how much longer it could take without delaying the end." :
			"Slack is known only for the steps of a build that was recorded whole.";
		this.before.show(this.listing(stretch, neighboursOf(stretch, bar, "bar"), true));
		this.after.show(this.listing(stretch, neighboursOf(stretch, bar, "on"), false));
	}

	/** @param {Stretch} stretch @param {number} bar */
	showFacts({ scope, recording }, bar) {
		const { bars } = scope, { wall, cpu } = costsOfBar(scope, bar);
		/** @type {[string, number | false, (value: number) => string][]} */
		const facts = [
			["Start", bars.start[bar], ns => formatOffset(ns, scope.elapsed_ns)],
			["Duration", bars.length[bar], formatTime],
			["Wall", recording.hasWall && wall, formatTime],
			[recording.info.unit ? "Events" : "CPU", cpu, cost => formatCost(cost, recording)],
			["On the path", scope.paths.length > 0 && bars.path[bar], formatTime],
			["Slack", bars.slack[bar] > 0 && bars.slack[bar] - 1, formatTime],
		];

		this.facts.replaceChildren();
		for (const [title, value, format] of facts) {
			if (value === false)
				continue;
			const item = append(this.facts, "div");

			append(item, "dt", title);
			append(item, "dd", format(value)).dataset.value = String(value);
		}
	}

	/**
	 * @param {Stretch} stretch @param {Neighbour[]} rows @param {boolean} earlier
	 * @returns {Listing<Neighbour>}
	 */
	listing({ scope, recording: { names } }, rows, earlier) {
		const { bars } = scope;

		return {
			columns: [
				{ title: "Step", value: ({ bar }) => names[bars.name[bar]],
					detail: row => row.reason },
				{ title: "Until", value: row => row.time,
					format: ns => formatOffset(ns, scope.elapsed_ns), ascending: !earlier },
			],
			rows, sorted: "Until", empty: "No step, as far as the recording shows.",
			choose: ({ bar }) => {
				this.name.focus();
				address.set({ step: bar, ...keysToReveal(scope, bar) });
			},
		};
	}
}

registerView({
	id: "step", tab: "Path", tabTitle: "Critical path", title: "Step", watches: ["step"],
	applies: (_, recording) => recording === recording.whole,
	create: card => new StepView(card),
});
