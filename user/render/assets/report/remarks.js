// SPDX-License-Identifier: GPL-2.0-only
// What the views that no range applies to say about themselves.
/* exported Remarks, addTile, commandFor, formatChange, formatLength, wholeTimeRemark */
"use strict";

/** To three digits, as span_words.c does. @param {number} ns */
function formatLength(ns) {
	const units = ["ns", "us", "ms", "s"];
	let unit = 0, value = ns;

	for (; value >= 999.5 && unit + 1 < units.length; unit++)
		value /= 1000;
	return !ns ? "0 s" :
		`${value.toFixed(unit ? Number(value < 99.95) + Number(value < 9.995) : 0)} ${units[unit]}`;
}

/** @param {number} ns */
function formatChange(ns) {
	return (ns < 0 ? "-" : ns ? "+" : "") + formatTime(Math.abs(ns));
}

/** As a shell needs it. @param {string} word */
function quoted(word) {
	return /^[\w./:@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The command line that gives a view's figures, for the range if `ranged`.
 * @param {Stretch} stretch @param {string} command
 */
function commandFor({ recording, scope, from, to }, command, ranged = false) {
	const { span_names: names, slowest } = recording;

	return [
		`wplat ${command}`.trim(),
		...recording.scopes.length > 1 ? [`--scope ${quoted(scope.name)}`] : [],
		...names.map(name => `--in-span ${quoted(name)}`),
		...slowest ? [`--slowest ${slowest}`] : names.length || !scope.in_spans ? [] :
			["--in-span '*'"],
		...ranged ? [`--time ${[from, to].map(ns => inSeconds(scope.offset_ns + ns))}`] : [],
	].join(" ");
}

/**
 * Nothing, unless a range is chosen.
 * @param {Stretch} stretch @param {string} [command]  that takes --time
 */
function wholeTimeRemark(stretch, command) {
	return stretch.whole ? "" : "The chosen range does not apply: this is of the whole recording." +
		(command ? ` For the range, run: ${commandFor(stretch, command, true)}` : "");
}

/** @param {Element} list @param {string} title @param {string} text @param {number} [value] */
function addTile(list, title, text, value) {
	const tile = append(list, "div");

	append(tile, "dt", title);
	Object.assign(append(tile, "dd", text).dataset, value === undefined ? {} : { value });
	return tile;
}

/** A list of sentences, which is hidden while it has none. */
class Remarks {
	/** @param {Element} parent @param {string} id */
	constructor(parent, id, className = "remarks") {
		this.list = appendWithId(parent, "ul", id, className);
	}

	/** @param {string[]} sentences  empty ones are passed over */
	show(sentences) {
		this.list.replaceChildren();
		for (const sentence of sentences.filter(Boolean))
			append(this.list, "li", sentence);
		this.list.hidden = !this.list.children.length;
	}
}
