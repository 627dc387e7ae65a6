// SPDX-License-Identifier: GPL-2.0-only
// Controls that show a key of the address, and change it. The first choice is the default.
// None is completed automatically, or Back would restore what it held when the step was made.
/* exported addButton, addSwitch, addSelect, addSearch, updateControls */
"use strict";

/** @typedef {[value: string, text: string][]} Choices */

/** @type {WeakMap<Element, () => void>} */
const CONTROL_UPDATES = new WeakMap();

/** @param {HTMLElement} element @param {string} key @param {() => void} update */
function bindControl(element, key, update) {
	element.dataset.key = key;
	CONTROL_UPDATES.set(element, update);
	update();
}

function updateControls() {
	for (const element of document.querySelectorAll("[data-key]"))
		CONTROL_UPDATES.get(element)?.();
}

/** @param {Element} parent @param {string} text @param {() => void} action */
function addButton(parent, text, action) {
	return Object.assign(append(parent, "button", text), { type: "button", onclick: action });
}

/**
 * Returns a function that gives the chosen value.
 * @param {Element} parent @param {string} key @param {string} label @param {Choices} choices
 * @param {Keys} also  what else a change sets
 */
function addSwitch(parent, key, label, choices, also = {}) {
	const group = append(parent, "fieldset", "", "switch");
	const chosen = () => (choices.find(([value]) => value === address.get(key)) ?? choices[0])[0];

	append(group, "legend", label);
	const inputs = choices.map(([value, text], i) => Object.assign(
		append(append(group, "label", text), "input"), { type: "radio", name: key, value,
			autocomplete: "off",
			onchange: () => address.set({ ...also, [key]: i ? value : "" }) }));

	bindControl(group, key, () => {
		for (const input of inputs)
			input.checked = input.value === chosen();
	});
	return chosen;
}

/**
 * Its options may be replaced later.
 * @param {Element} parent @param {string} key @param {string} label @param {Choices} choices
 */
function addSelect(parent, key, label, choices) {
	const select = append(append(parent, "label", `${label} `), "select");

	select.autocomplete = "off";
	select.append(...choices.map(([value, text]) => new Option(text, value)));
	select.onchange = () => address.set({ [key]: select.selectedIndex ? select.value : "" });
	bindControl(select, key, () => {
		select.selectedIndex =
			Math.max([...select.options].findIndex(({ value }) => value === address.get(key)), 0);
	});
	return select;
}

/** @param {Element} parent @param {string} key @param {string} label */
function addSearch(parent, key, label) {
	const input = Object.assign(append(parent, "input"), {
		type: "search", id: key.replace(".", "-"), placeholder: label, ariaLabel: label,
		title: "A text, or a /regular expression/", autocomplete: "off",
	});

	input.oninput = () => address.set({ [key]: input.value }, key);
	input.onblur = () => address.endGesture();
	bindControl(input, key, () => {
		if (input.value !== address.get(key))
			input.value = address.get(key);
	});
	return input;
}
