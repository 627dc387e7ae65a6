// SPDX-License-Identifier: GPL-2.0-only
// Making elements, and reading keys and searches.
/* exported byId, append, appendWithId, setText, addLegend, fillLegend, dispatchKey, matcherFor */
"use strict";

/** @typedef {[label: string, colour: string, className?: string]} LegendEntry */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id @param {new () => T} [type]
 */
function byId(id, type) {
	const element = document.getElementById(id);

	if (!(element instanceof (type ?? HTMLElement)))
		throw new TypeError(`the page lacks #${id}`);
	return /** @type {T} */ (element);
}

/**
 * Text only ever reaches the page as text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {Element} parent @param {K} tag
 */
function append(parent, tag, text = "", className = "") {
	return parent.appendChild(
		Object.assign(document.createElement(tag), { textContent: text, className }));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {Element} parent @param {K} tag @param {string} id
 */
function appendWithId(parent, tag, id, className = "") {
	return Object.assign(append(parent, tag, "", className), { id });
}

/** An element with no text is hidden. @param {HTMLElement} element @param {string} text */
function setText(element, text) {
	if (element.textContent !== text)
		element.textContent = text;
	element.hidden = !text;
}

/** @param {Element} legend @param {LegendEntry[]} entries */
function fillLegend(legend, entries) {
	legend.replaceChildren();
	for (const [label, colour, className] of entries)
		append(legend, "li", label, className).style.setProperty("--swatch", `var(--${colour})`);
}

/** @param {Element} parent @param {LegendEntry[]} entries */
function addLegend(parent, entries = []) {
	const legend = append(parent, "ul", "", "legend");

	fillLegend(legend, entries);
	return legend;
}

/**
 * Keys with Ctrl, Alt or Meta are the browser's.
 * @param {KeyboardEvent} event @param {Record<string, () => void>} actions
 */
function dispatchKey(event, actions) {
	if (event.ctrlKey || event.altKey || event.metaKey || !(event.key in actions))
		return;
	event.preventDefault();
	actions[event.key]();
}

/**
 * Whether a name holds a text, in either case. A text between slashes, as in /^parse/, is also
 * tried as a regular expression.
 * @param {string} typed
 */
function matcherFor(typed) {
	const lower = typed.toLowerCase(), source = /^\/(.+)\/$/.exec(typed)?.[1];
	/** @type {RegExp | undefined} */
	let pattern;

	try {
		pattern = source ? new RegExp(source, "i") : undefined;
	} catch {
		// It is then only a text.
	}
	return (/** @type {string} */ name) =>
		name.toLowerCase().includes(lower) || Boolean(pattern?.test(name));
}
