// SPDX-License-Identifier: GPL-2.0-only
// Drawing on a canvas.
/* exported Brush */
"use strict";

const CANVAS_FONT = "12px system-ui, sans-serif";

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
		// A character may take two places in a string, and must not be cut between them.
		const start = text.slice(0, kept).replace(/[\ud800-\udbff]$/, "");

		this.context.fillStyle = this.paint(colour);
		if (width <= room || kept > 1)
			this.context.fillText(width <= room ? text : `${start}…`, x, y, Math.min(room, width));
	}
}
