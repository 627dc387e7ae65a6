// SPDX-License-Identifier: GPL-2.0-only
// All that the reader has chosen. It lives in the address, so a reload or a copy shows the same.
/* exported address */
"use strict";

/** Browsers refuse a page that rewrites its address many times a second. */
const ADDRESS_PAUSE_MS = 250;

/** @typedef {Record<string, string | number>} Keys  "" gives a key its default */

class Address {
	constructor() {
		this.keys = new URLSearchParams(location.hash.slice(1));
		/** What the latest step was made by, if more of that is still the same step. */
		this.gesture = "";
		/** Of a write that is still to come, or 0. */
		this.timer = 0;
		this.onchange = () => {};
		addEventListener("popstate", () => {
			this.cancelWrite();
			this.gesture = "";
			this.keys = new URLSearchParams(location.hash.slice(1));
			this.onchange();
		});
	}

	/** @param {string} key */
	get(key) {
		return this.keys.get(key) ?? "";
	}

	/** @param {string} key @param {number} otherwise */
	number(key, otherwise) {
		const text = this.get(key);

		return text && Number.isFinite(Number(text)) ? Number(text) : otherwise;
	}

	/**
	 * One step for Back. Calls in a row with one gesture, as in typing or panning, share a step.
	 * @param {Keys} changes
	 */
	set(changes, gesture = "") {
		const keys = new URLSearchParams(this.keys);

		for (const [key, value] of Object.entries(changes))
			if (value === "")
				keys.delete(key);
			else
				keys.set(key, String(value));
		if (keys.toString() === this.keys.toString())
			return;
		const continues = gesture && gesture === this.gesture;

		if (this.timer && !continues)
			this.write("replaceState");
		this.keys = keys;
		this.gesture = gesture;
		if (continues)
			this.writeSoon();
		else
			this.write("pushState");
		this.onchange();
	}

	/** The same, and all keys but those `kept` lose their values. @param {Keys} changes */
	reset(changes, kept = ["theme"]) {
		const others = [...this.keys.keys()].filter(key => !kept.includes(key));

		this.set({ ...Object.fromEntries(others.map(key => [key, ""])), ...changes });
	}

	endGesture() {
		this.gesture = "";
	}

	/** Meanwhile, an attribute tells whatever drives the page that the address is behind. */
	writeSoon() {
		this.timer ||= setTimeout(() => this.write("replaceState"), ADDRESS_PAUSE_MS);
		document.body.toggleAttribute("data-unsaved", true);
	}

	cancelWrite() {
		clearTimeout(this.timer);
		this.timer = 0;
		document.body.toggleAttribute("data-unsaved", false);
	}

	/** @param {"pushState" | "replaceState"} how */
	write(how) {
		this.cancelWrite();
		try {
			history[how](null, "", `#${this.keys.toString().replaceAll("%2C", ",")}`);
		} catch {
			// A preview in a sandbox has no history. The page works all the same.
		}
	}
}

const address = new Address();
