// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the flame graph that svg.c writes. It goes into a CDATA section as it is.
"use strict";

/**
 * @typedef {object} Frame
 * @property {SVGSVGElement} element
 * @property {string} name
 * @property {string} figures its time and its share of the whole
 * @property {number} y
 * @property {number} start nanoseconds from the left edge of the whole graph
 * @property {number} ns
 */

const SVG = "http://www.w3.org/2000/svg";
const SEARCH_WIDTH = 260;
const LABEL_INDENT = 4;
const HINT = "Click a frame to zoom, and press Escape to go back.";

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function append(parent, tag, attributes) {
	const element = document.createElementNS(SVG, tag);

	setAttributes(element, attributes);
	return parent.appendChild(element);
}

/**
 * @param {Element} element
 * @param {Record<string, string | number>} attributes
 */
function setAttributes(element, attributes) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
}

/** @param {string} id */
function part(id) {
	return /** @type {SVGSVGElement} */ (document.querySelector(`#${id}`));
}

/**
 * As style_cost() writes it.
 * @param {number} ns
 */
function costText(ns) {
	if (document.querySelector("[data-counts]"))
		return ns.toLocaleString("en");
	if (document.querySelector("[data-65536ths]"))
		return (ns / 65536).toFixed(1);
	if (ns >= 999.5e6)
		return `${(ns / 1e9).toFixed(ns < 9.995e9 ? 2 : 1)} s`;
	if (ns >= 999.5e3)
		return `${(ns / 1e6).toFixed(ns < 9.95e6 ? 1 : 0)} ms`;
	return `${(ns / 1e3).toFixed(ns < 9.95e3 ? 1 : 0)} us`;
}

/**
 * Names are full of brackets, so a query counts both as plain text and as a pattern.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
	const text = query.toLowerCase();
	const contains = (/** @type {string} */ name) => name.toLowerCase().includes(text);

	if (/^\[[a-z]+\]$/.test(text)) // a marker such as [idle], and no set of letters
		return contains;
	try {
		const pattern = new RegExp(query, "i");

		return name => contains(name) || pattern.test(name);
	} catch {
		return contains;
	}
}

/**
 * @param {SVGSVGElement} element
 * @returns {Frame}
 */
function readFrame(element) {
	const [name, figures] = (element.firstChild?.textContent ?? "").split("\n");

	return {
		element,
		name,
		figures,
		y: Number(element.getAttribute("y")),
		start: Number(element.dataset.start),
		ns: Number(element.dataset.ns),
	};
}

class FlameGraph {
	/** @param {SVGSVGElement} area holds the frames, each before those that it calls */
	constructor(area) {
		const root = document.documentElement;

		this.area = area;
		this.frames = Array.from(area.querySelectorAll("svg"), readFrame);
		this.byElement = new Map(this.frames.map(frame => [frame.element, frame]));
		this.all = this.frames[0];
		this.focus = this.all;
		this.margin = Number(area.getAttribute("x"));
		this.width = 0;
		this.letterWidth = this.measureLetter();
		this.status = part("status");
		this.hint = `${this.status.textContent} ${HINT}`;
		this.matches = append(root, "text", { id: "matches", y: 54 });
		this.box = append(root, "foreignObject",
			{ y: 10, width: SEARCH_WIDTH, height: 26 });
		this.input = /** @type {HTMLInputElement} */ (
			document.createElementNS("http://www.w3.org/1999/xhtml", "input"));
		this.input.type = "search";
		this.input.placeholder = this.input.ariaLabel = "Search (press /)";
		this.box.append(this.input);
	}

	start() {
		document.documentElement.setAttribute("width", "100%");
		this.area.classList.add("live");
		this.area.addEventListener("click", event => this.zoom(this.frameAt(event)));
		this.area.addEventListener("mouseover",
			event => this.describe(this.frameAt(event)));
		this.area.addEventListener("mouseout", () => this.describe());
		this.input.addEventListener("input", () => this.search());
		window.addEventListener("keydown", event => this.takeKey(event));
		window.addEventListener("resize", () => this.fit());
		this.describe();
		this.fit();
	}

	measureLetter() {
		const probe = /** @type {SVGTextElement} */ (append(this.area, "text", {}));

		probe.textContent = "0".repeat(10);
		const width = probe.getComputedTextLength() / 10;

		probe.remove();
		return width || 7;
	}

	/** @param {Event} event */
	frameAt(event) {
		const element = /** @type {Element} */ (event.target).closest("svg");

		return element ? this.byElement.get(element) : undefined;
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const typing = event.target === this.input;

		if (event.key === "/" && !typing) {
			event.preventDefault();
			this.input.focus();
		} else if (event.key === "Escape" && (typing || this.focus === this.all)) {
			this.input.value = "";
			this.input.blur();
			this.search();
		} else if (event.key === "Escape") {
			this.zoom(this.all);
		}
	}

	/** @param {Frame} [frame] */
	describe(frame) {
		this.status.textContent = frame ? `${frame.figures}: ${frame.name}` : this.hint;
	}

	fit() {
		const right = document.documentElement.getBoundingClientRect().width - this.margin;

		this.width = Math.max(right - this.margin, 0);
		setAttributes(this.area, { width: this.width });
		setAttributes(this.box, { x: right - SEARCH_WIDTH });
		setAttributes(this.matches, { x: right });
		this.zoom(this.focus);
	}

	/** @param {Frame} [focus] the frame that is to fill the width */
	zoom(focus) {
		if (!focus)
			return;
		this.focus = focus;
		for (const frame of this.frames) {
			const from = Math.max(frame.start - focus.start, 0) / focus.ns;
			const to = Math.min((frame.start + frame.ns - focus.start) / focus.ns, 1);

			frame.element.classList.toggle("hidden", to <= from);
			frame.element.classList.toggle("above", frame.y < focus.y);
			if (to <= from)
				continue;
			setAttributes(frame.element,
				{ x: `${100 * from}%`, width: `${100 * (to - from)}%` });
			this.label(frame, (to - from) * this.width);
		}
	}

	/**
	 * @param {Frame} frame
	 * @param {number} pixels
	 */
	label({ element, name }, pixels) {
		const room = Math.floor((pixels - 1.5 * LABEL_INDENT) / this.letterWidth);
		const old = element.querySelector("text");

		if (room < Math.min(name.length, 3)) {
			old?.remove();
			return;
		}
		const text = old ?? append(element, "text", { x: LABEL_INDENT, y: 13 });
		const letters = Array.from(name);

		text.textContent =
			letters.length <= room ? name : `${letters.slice(0, room - 1).join("")}…`;
	}

	search() {
		const query = this.input.value, matches = matcher(query);
		let ns = 0, counted = 0;

		for (const frame of this.frames) {
			const match = query !== "" && frame !== this.all && matches(frame.name);

			frame.element.classList.toggle("match", match);
			// A match inside another adds no time.
			if (match && frame.start >= counted) {
				ns += frame.ns;
				counted = frame.start + frame.ns;
			}
		}
		this.area.classList.toggle("searching", query !== "");
		if (ns) {
			const percent = (100 * ns / this.all.ns).toFixed(2);

			this.matches.textContent = `Found: ${costText(ns)}, ${percent}%`;
		} else {
			this.matches.textContent = query && "Nothing found";
		}
	}
}

if (part("frames").childElementCount)
	new FlameGraph(part("frames")).start();
