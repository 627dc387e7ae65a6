// SPDX-License-Identifier: GPL-2.0-only
// The list of views, and the frame that keeps them in step with the address.
/* exported registerView, ViewFrame */
"use strict";

/**
 * @typedef {object} Card
 * @property {HTMLElement} section  #ID-view
 * @property {HTMLElement} tools  beside its title
 * @property {HTMLElement} body
 *
 * @typedef {{show: (stretch: Stretch) => void}} View
 *
 * @typedef {object} ViewKind
 * @property {string} id
 * @property {string} tab  its first word names it in the address; "" for a view above the tabs
 * @property {string} [tabTitle]  if that differs
 * @property {string} title
 * @property {boolean} [leads]  it has no tab, and comes before all the others
 * @property {string[]} [watches]  how its keys begin, apart from the scope and the range
 * @property {(scope: Scope, recording: Recording) => boolean} [applies]
 * @property {(card: Card, recording: Recording) => View} create  called when it is first seen
 *
 * @typedef {{kind: ViewKind, card: Card, view?: View, shown?: string}} Slot
 */

/** @type {ViewKind[]} In the order of the page. The first tab that applies is the default. */
const VIEW_KINDS = [];

/** @param {ViewKind} kind */
function registerView(kind) {
	VIEW_KINDS.push(kind);
}

/** @param {ViewKind} kind */
function tabKey({ tab }) {
	return tab.split(" ")[0].toLowerCase();
}

/** @param {ViewKind} kind @returns {Card} */
function addCard({ id, tab, title, leads }) {
	const parent = byId(tab ? "panel" : leads ? "lead" : "overview");
	const section = appendWithId(parent, "section", `${id}-view`, "card");
	const bar = append(section, "div", "", "bar");

	append(bar, "h2", title);
	section.ariaLabel = title;
	return { section, tools: append(bar, "div", "", "tools"), body: append(section, "div") };
}

class ViewFrame {
	/** It takes the place of any earlier one. @param {Recording} recording */
	constructor(recording) {
		this.recording = recording;
		this.tabs = byId("tabs");
		for (const id of ["lead", "overview", "panel"])
			byId(id).replaceChildren();
		/** @type {Slot[]} */
		this.slots = VIEW_KINDS.map(kind => ({ kind, card: addCard(kind) }));
		/** @type {Stretch} */
		this.stretch;
		/** The keys that it was made from. */
		this.chosen = "";
	}

	update() {
		const { recording } = this, scope = chosenScope(recording);
		const chosen = JSON.stringify(["scope", "from", "to"].map(key => address.get(key)));
		const slots = this.slots.filter(({ kind }) => kind.applies?.(scope, recording) ?? true);
		const tab = this.showTabs(slots.map(({ kind }) => kind).filter(kind => kind.tab));

		if (chosen !== this.chosen)
			this.stretch = new Stretch(recording, scope, ...chosenRange(scope));
		this.chosen = chosen;
		for (const slot of this.slots)
			slot.card.section.hidden =
				!slots.includes(slot) || !["", tab].includes(tabKey(slot.kind));
		for (const slot of slots.filter(({ card }) => !card.section.hidden))
			this.show(slot);
	}

	/** Only if something that it depends on has changed. @param {Slot} slot */
	show(slot) {
		const { className, clientWidth } = document.documentElement;
		const watched = [...address.keys].filter(
			([key]) => slot.kind.watches?.some(start => key.startsWith(start)));
		const shown = JSON.stringify(
			[this.chosen, watched, className, clientWidth, devicePixelRatio]);

		if (shown === slot.shown)
			return;
		slot.shown = shown;
		slot.view ??= slot.kind.create(slot.card, this.recording);
		slot.view.show(this.stretch);
	}

	/** Returns the key of the open one. @param {ViewKind[]} kinds */
	showTabs(kinds) {
		const titles = new Map(kinds.map(kind => [tabKey(kind), kind.tabTitle ?? kind.tab]));
		const keys = [...titles.keys()], at = Math.max(keys.indexOf(address.get("tab")), 0);
		const hadFocus = this.tabs.contains(document.activeElement);
		const open = (/** @type {number} */ i) => address.set({ tab: i ? keys[i] : "" });

		if (this.tabs.dataset.shown === `${keys} ${at}`)
			return keys[at];
		this.tabs.dataset.shown = `${keys} ${at}`;
		this.tabs.replaceChildren();
		const buttons = [...titles.values()].map((title, i) => Object.assign(
			addButton(this.tabs, title, () => open(i)),
			{ role: "tab", ariaSelected: String(i === at), tabIndex: i === at ? 0 : -1 }));

		this.tabs.onkeydown = event => dispatchKey(event, {
			ArrowLeft: () => open((at + keys.length - 1) % keys.length),
			ArrowRight: () => open((at + 1) % keys.length),
		});
		if (hadFocus)
			buttons[at].focus();
		return keys[at];
	}
}
