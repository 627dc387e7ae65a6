// SPDX-License-Identifier: GPL-2.0-only
// What the views share: figures, elements and drawing.
/* exported formatCost */
/* exported formatTime, formatOffset, formatPercent, byId, showText, fillLegend, Brush */
/* exported dispatchKey, matcherFor */
"use strict";

const CANVAS_FONT = "12px system-ui, sans-serif";

/** As style.c does. @param {number} ns */
function formatTime(ns) {
	if (!ns)
		return "0 s";
	if (ns >= 999.5e6)
		return `${(ns / 1e9).toFixed(ns < 9.995e9 ? 2 : 1)} s`;
	if (ns >= 999.5e3)
		return `${(ns / 1e6).toFixed(ns < 9.95e6 ? 1 : 0)} ms`;
	return `${(ns / 1e3).toFixed(ns < 9.95e3 ? 1 : 0)} us`;
}

/**
 * A recording of an event that is no clock may have counts in the place of CPU time.
 * @param {number} cost @param {Record<string, string>} info
 */
function formatCost(cost, info) {
	return info.unit ? `${Math.round(cost).toLocaleString("en")} ${info.event || "events"}` :
		formatTime(cost);
}

/** @param {number} ns */
function formatOffset(ns) {
	return `${(ns / 1e9).toFixed(2)} s`;
}

/** @param {number} part @param {number} whole */
function formatPercent(part, whole, decimals = 1) {
	return `${(whole ? 100 * part / whole : 0).toFixed(decimals)}%`;
}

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

/** An element with no text is hidden. @param {string} id @param {string} text */
function showText(id, text) {
	Object.assign(byId(id), { textContent: text, hidden: !text });
}

/** @param {string} id @param {[label: string, colour: string, className?: string][]} entries */
function fillLegend(id, entries) {
	byId(id).replaceChildren();
	for (const [label, colour, className] of entries)
		append(byId(id), "li", label, className).style.setProperty("--swatch", `var(--${colour})`);
}

/** Clears a canvas and paints on it, in CSS pixels and the theme's colours. */
class Brush {
	/** @param {HTMLCanvasElement} canvas @param {number} height */
	constructor(canvas, height) {
		canvas.style.height = `${height}px`;
		this.width = canvas.clientWidth;
		canvas.width = Math.round(this.width * devicePixelRatio);
		canvas.height = Math.round(height * devicePixelRatio);
		this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		this.context.scale(devicePixelRatio, devicePixelRatio);
		this.context.font = CANVAS_FONT;
		this.context.textBaseline = "middle";
		this.theme = getComputedStyle(canvas);
		/** @type {Record<string, string | CanvasPattern>} */
		this.paints = {};
		this.paints.hatched = this.hatching();
	}

	hatching() {
		const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
		const context = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));

		context.strokeStyle = this.paint("hatch");
		context.stroke(new Path2D("M-1 1l2-2M0 6l6-6M5 7l2-2"));
		return /** @type {CanvasPattern} */ (this.context.createPattern(tile, "repeat"));
	}

	/** @param {string} colour */
	paint(colour) {
		return this.paints[colour] ??= this.theme.getPropertyValue(`--${colour}`);
	}

	/**
	 * @param {string} colour
	 * @param {number} x @param {number} y @param {number} width @param {number} height
	 */
	fill(colour, x, y, width, height, alpha = 1) {
		this.context.fillStyle = this.paint(colour);
		this.context.globalAlpha = alpha;
		this.context.fillRect(x, y, width, height);
		this.context.globalAlpha = 1;
	}

	/** @param {number} x @param {number} y @param {number} width @param {number} height */
	outline(x, y, width, height, thickness = 2) {
		this.context.strokeStyle = this.paint("ink");
		this.context.lineWidth = thickness;
		this.context.strokeRect(x + thickness / 2, y + thickness / 2,
			Math.max(width - thickness, 0), height - thickness);
	}

	/**
	 * Text that is too long for `room` is cut, or left out.
	 * @param {string} colour @param {string} text @param {number} x @param {number} y
	 */
	label(colour, text, x, y, room = Infinity) {
		if (room < 18)
			return;
		const width = this.context.measureText(text).width;
		const kept = Math.floor(text.length * (room - 12) / width);

		this.context.fillStyle = this.paint(colour);
		if (width <= room || kept > 1)
			this.context.fillText(width <= room ? text : `${text.slice(0, kept)}…`, x, y,
				Math.min(room, width));
	}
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

/** Whether a name holds a text, or matches it as a regular expression. @param {string} typed */
function matcherFor(typed) {
	const lower = typed.toLowerCase();
	/** @type {RegExp | undefined} */
	let pattern;

	try {
		pattern = new RegExp(typed, "i");
	} catch {
		// Half-typed, or a name such as operator(): it is then only a text.
	}
	return (/** @type {string} */ name) =>
		name.toLowerCase().includes(lower) || Boolean(pattern?.test(name));
}
