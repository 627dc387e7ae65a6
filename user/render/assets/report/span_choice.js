// SPDX-License-Identifier: GPL-2.0-only
// Choosing spans. The key "slow" is KIND-PERCENT, and names more data that the page holds.
/* exported chooseSpans, chosenSpans, offeredPercents, addSpanChoices, summariesOf */
"use strict";

/** @typedef {Record<string, any>} SpanSummary  as in the JSON of wplat spans, with a few more */

const SPAN_PERCENTS = [100, 10, 1, 0.1];
/** A choice makes every view anew. This is the id of what had the focus then. */
let focusAfterChoice = "";

/** Those of the whole recording. @param {Scope} scope @param {Recording} recording */
function summariesOf(scope, { whole, scopes }) {
	return whole.scopes[scopes.indexOf(scope)].spans ?? [];
}

/**
 * The name that is on show. Its `explained` compares the chosen slow ones, or else the usual.
 * @param {Stretch} stretch
 */
function chosenSpans({ recording, scope }) {
	const all = summariesOf(scope, recording), isChoice = recording !== recording.whole;
	const [kind, percent] = isChoice ? address.get("slow").split("-").map(Number) :
		[address.number("spans.name", -1), 0];
	const summary = all.find(each => each.kind === kind) ?? all[0];
	const ranked = scope.spans?.find(each => each.kind === summary.kind);

	return { summary, explained: ranked ?? summary, percent: summary.kind === kind ? percent : 0 };
}

/** @param {SpanSummary} summary */
function offeredPercents({ kind }) {
	return SPAN_PERCENTS.filter(percent => document.getElementById(`data-${kind}-${percent}`));
}

/** Zooms are positions in a tree, which changes. @param {number} kind @param {number} percent */
function chooseSpans(kind, percent) {
	const slow = percent ? `${kind}-${percent}` : "";

	focusAfterChoice = slow === address.get("slow") ? "" : document.activeElement?.id ?? "";
	address.set({ slow, "spans.name": kind || "",
		"flame.zoom": "", "length.zoom": "", "waits.row": "", "step": "" });
}

/** @param {HTMLElement} parent @param {SpanSummary} summary @param {number} chosen */
function addSpanChoices(parent, summary, chosen) {
	const offered = offeredPercents(summary);

	parent.replaceChildren();
	parent.hidden = !offered.length;
	append(parent, "span", "Filter the page to", "quiet");
	for (const percent of [0, ...offered])
		Object.assign(addButton(parent,
			percent === 100 ? "All spans" : percent ? `Slowest ${percent}%` : "No filter",
			() => chooseSpans(summary.kind, percent)),
		{ id: `slow-${percent}`, ariaPressed: String(percent === chosen) });
	// The rest of the view is still to be made.
	if (focusAfterChoice)
		queueMicrotask(() => {
			document.getElementById(focusAfterChoice)?.focus();
			focusAfterChoice = "";
		});
}

/** @param {Scope} scope @param {Recording} recording */
function describeChoice(scope, recording) {
	const { slowest, span_names: [name] } = recording;
	const over = summariesOf(scope, recording).find(each => each.name === name)?.over_ns;

	return "The page shows only the time inside " +
		`${slowest ? `the slowest ${slowest} of the` : "the"} spans of ${name}, ` +
		`which are ${formatCount(scope.in_spans?.count ?? 0)}. ` +
		(over ? `Those under ${formatTime(over)} were only counted, and are left out. ` : "") +
		"Views that need the whole recording, such as the findings, are hidden meanwhile.";
}

registerView({
	id: "choice", tab: "", title: "Chosen spans", leads: true,
	applies: (_, recording) => recording !== recording.whole,
	create({ tools, body }, recording) {
		const text = appendWithId(body, "p", "choice");

		addButton(tools, "Remove the filter", () => {
			focusAfterChoice = address.get("tab") === "spans" ? "slow-0" : "";
			address.set({ "slow": "", "flame.zoom": "", "step": "" });
		});
		return { show: ({ scope }) => setText(text, describeChoice(scope, recording)) };
	},
});
