// SPDX-License-Identifier: GPL-2.0-only
// The scope, the range and the part of the timeline in view, as the address has them.
/* exported chosenScope, chosenRange, rangeKeys, shownPart, viewKeys, RangeFields */
"use strict";

const NARROWEST_VIEW = 1e5;

/** @param {number} ns */
function inSeconds(ns) {
	return String(Math.round(ns) / 1e9);
}

/** @param {Recording} recording */
function chosenScope({ scopes }) {
	return scopes[address.number("scope", 0)] ?? scopes[0];
}

/** Why that is no range, or "". @param {Scope} scope @param {number} from @param {number} to */
function rangeFault({ elapsed_ns: elapsed }, from, to) {
	if (from < 0)
		return "A range cannot begin before 0 s.";
	if (from && from >= elapsed)
		return `A range cannot begin at ${inSeconds(from)} s: the recording ends at ` +
			`${formatTime(elapsed)}.`;
	return from < to ? "" : `A range from ${inSeconds(from)} s needs a later end than ` +
		`${inSeconds(to)} s.`;
}

/** @returns {[number, number]} */
function rangeInAddress() {
	return [Math.round(address.number("from", 0) * 1e9),
		Math.round(address.number("to", Infinity) * 1e9)];
}

/** @param {Scope} scope @returns {[number, number]} */
function chosenRange(scope) {
	const range = rangeInAddress();

	return rangeFault(scope, ...range) ? [0, Infinity] : range;
}

/** @returns {[number, number]} */
function viewInAddress() {
	const [from, to] = address.get("view").split(",").map(seconds => Number(seconds) * 1e9);

	return from < to ? [from, to] : [0, Infinity];
}

/** @param {Scope} scope @param {number} from @param {number} to @returns {[number, number]} */
function fitView({ elapsed_ns: elapsed }, from, to) {
	const length = Math.min(Math.max(to - from, NARROWEST_VIEW), elapsed);
	const start = Math.min(Math.max(from, 0), elapsed - length);

	return [start, start + length];
}

/** @param {Scope} scope */
function shownPart(scope) {
	return fitView(scope, ...viewInAddress());
}

/** @param {Scope} scope @param {number} from @param {number} to @returns {Keys} */
function viewKeys(scope, from, to) {
	return { view: to - from >= scope.elapsed_ns ? "" :
		fitView(scope, from, to).map(inSeconds).join() };
}

/**
 * A timeline that is zoomed to somewhere else follows the range.
 * @param {number} from @param {number} to @returns {Keys}
 */
function rangeKeys(from, to) {
	const [left, right] = viewInAddress(), ends = [Math.max(from, 0), to].map(inSeconds);
	const range = { from: from > 0 ? ends[0] : "", to: to < Infinity ? ends[1] : "" };

	return from >= left - 1 && to <= right + 1 ? range : { ...range, view: ends.join() };
}

/** From and To. What is typed stays as it is until the two make a range. */
class RangeFields {
	/** @param {Element} tools @param {Element} parent  of the message */
	constructor(tools, parent) {
		this.fields = [["from", "From "], ["to", "to "]].map(([id, label]) => Object.assign(
			appendWithId(append(tools, "label", label), "input", id),
			{ type: "number", min: "0", step: "any", autocomplete: "off",
				onchange: () => this.take() }));
		this.fields[1].after(" s");
		this.message = appendWithId(parent, "p", "range-message", "status");
		this.message.role = "status";
		/** @type {Stretch} */
		this.stretch;
	}

	/** @param {Stretch} stretch */
	show(stretch) {
		const { scope, from, to } = this.stretch = stretch, typed = rangeInAddress();
		const fault = rangeFault(scope, ...typed), last = stretch.end * scope.bucket_ns;

		[from, Math.ceil(to / 1e6) * 1e6].map(inSeconds).forEach((value, i) => {
			if (this.fields[i].value !== value)
				this.fields[i].value = value;
		});
		this.tell(fault, fault ? "" : typed[1] > last && typed[1] < Infinity ?
			`The recording ends at ${formatTime(to)}, and so does the range.` :
			typed[0] !== from || typed[1] < to ?
				`The range is widened to whole buckets of ${formatTime(scope.bucket_ns)}.` : "");
	}

	/** @param {string} fault */
	tell(fault, remark = "") {
		setText(this.message, fault || remark);
		this.message.classList.toggle("notice", Boolean(fault));
		for (const field of this.fields)
			field.ariaInvalid = String(Boolean(fault));
	}

	take() {
		const [start, end] = this.fields.map(field => Math.round(field.valueAsNumber * 1e9));
		const from = start || 0, to = Number.isNaN(end) ? Infinity : end;
		const fault = rangeFault(this.stretch.scope, from, to);

		if (fault) {
			this.tell(fault);
			return;
		}
		address.set(rangeKeys(from, to));
		this.show(this.stretch);
	}
}
