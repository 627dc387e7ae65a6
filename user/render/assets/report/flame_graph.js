// SPDX-License-Identifier: GPL-2.0-only
// A flame graph of any tree. Its keys in the address are ID.zoom and ID.find.
/* exported FlameGraph */
"use strict";

const FLAME_ROW = 19, MAX_FLAME_ROWS = 500, NARROWEST_FRAME = 0.75;
const FLAME_HINT = "Click a frame to zoom in. Keys: arrows move, Enter zooms in, Esc zooms out.";

/**
 * @typedef {{node: number, x: number, width: number, row: number}} Frame
 *
 * @typedef {object} Flames
 * @property {CallTree} tree
 * @property {ArrayLike<number>} self  by node
 * @property {LegendEntry[]} legend  by kind
 * @property {(value: number) => string} format
 * @property {number} [base]  what is 100%, if not the root
 * @property {string} baseName  such as "the elapsed time"
 * @property {string} [note]  follows the sentence about the base
 * @property {string} [empty]  why there is nothing to draw
 * @property {Record<string, number>} [kindsByName]  as for CallTree.search()
 * @property {(node: number) => string} [colourOf]
 * @property {(node: number) => string} [detail]  for the status line
 */

class FlameGraph {
	/** @param {Element} parent @param {string} id @param {Element} tools */
	constructor(parent, id, tools) {
		this.id = id;
		addSearch(tools, `${id}.find`, "Search functions");
		this.unzoom = addButton(tools, "Zoom out", () => {
			this.zoom(0);
			this.canvas.focus();
		});
		this.unzoom.id = `${id}-unzoom`;
		const heading = append(parent, "p", "", "status split");

		this.base = appendWithId(heading, "span", `${id}-base`);
		this.matched = appendWithId(heading, "strong", `${id}-matches`);
		this.box = append(parent, "div", "", "scroll");
		this.canvas = Object.assign(appendWithId(this.box, "canvas", id, "flames"),
			{ tabIndex: 0, role: "application", ariaLabel: `Flame graph. ${FLAME_HINT}` });
		this.status = appendWithId(parent, "p", `${id}-status`, "status pointed");
		this.matched.ariaLive = this.status.ariaLive = "polite";
		this.legend = Object.assign(addLegend(parent), { id: `${id}-legend` });
		this.hint = append(parent, "p", FLAME_HINT, "hint");
		this.empty = appendWithId(parent, "p", `${id}-empty`, "empty");
		/** @type {Flames} */
		this.flames;
		this.totals = new Float64Array(0);
		/** @type {boolean[] | null} */
		this.matches = null;
		/** @type {Frame[]} */
		this.frames = [];
		this.focus = 0;
		this.cursor = -1;
		this.canvas.onpointermove = event => this.point(this.nodeAt(event));
		this.canvas.onpointerleave = this.canvas.onblur = () => this.point(-1);
		this.canvas.onclick = event => this.zoom(this.nodeAt(event));
		this.canvas.onkeydown = event => this.takeKey(event);
	}

	/** @param {Flames} flames */
	show(flames) {
		const { tree } = flames, typed = address.get(`${this.id}.find`);

		this.flames = flames;
		this.totals = tree.totals(flames.self);
		this.matches = typed ? tree.search(typed, flames.kindsByName ?? {}) : null;
		this.focus = address.number(`${this.id}.zoom`, 0);
		if (!(this.focus in this.totals))
			this.focus = 0;
		while (this.focus && !this.totals[this.focus])
			this.focus = tree.parents[this.focus];
		if (!this.totals[this.cursor])
			this.cursor = -1;
		for (const element of [this.base, this.box, this.status, this.legend, this.hint])
			element.hidden = !this.totals[0];
		this.base.textContent = `Percentages are of ${flames.baseName}, ` +
			`${flames.format(flames.base ?? this.totals[0])}. ${flames.note ?? ""}`;
		this.matched.textContent = !this.matches ? "" :
			`Matches: ${this.figures(tree.sumOfMatches(this.matches, this.totals))}`;
		this.unzoom.disabled = !this.focus;
		fillLegend(this.legend, flames.legend);
		setText(this.empty, this.totals[0] ? "" : flames.empty ?? "There is nothing to draw.");
		this.draw();
	}

	/** @param {number} value */
	figures(value) {
		const { format, base } = this.flames;

		return `${format(value)}, ${formatPercent(value, base ?? this.totals[0])}`;
	}

	/** @param {number} width */
	layOut(width) {
		const { totals, focus, flames: { tree: { ends, parents } } } = this;
		const scale = width / totals[focus];
		/** @type {number[]} */
		const above = [];

		for (let node = focus; node; above.push(node))
			node = parents[node];
		this.frames = above.slice(0, MAX_FLAME_ROWS / 10).reverse().map(
			(node, row) => ({ node, x: 0, width, row }));
		const first = { node: focus, x: 0, width, row: this.frames.length };

		for (const pending = totals[focus] ? [first] : []; pending.length;) {
			const frame = /** @type {Frame} */ (pending.pop());

			this.frames.push(frame);
			let { x } = frame;

			for (let node = frame.node + 1; node < ends[frame.node]; node = ends[node]) {
				const size = totals[node] * scale;

				if (size >= NARROWEST_FRAME && frame.row + 1 < MAX_FLAME_ROWS)
					pending.push({ node, x, width: size, row: frame.row + 1 });
				x += size;
			}
		}
	}

	draw() {
		this.layOut(this.canvas.clientWidth);
		const rows = this.frames.reduce((most, frame) => Math.max(most, frame.row + 1), 1);
		const brush = new Brush(this.canvas, rows * FLAME_ROW);
		const { tree, legend, colourOf, detail } = this.flames;
		const told = this.cursor < 0 ? this.focus : this.cursor;

		for (const { node, x, width, row } of this.frames) {
			const y = row * FLAME_ROW, colour = colourOf?.(node) ?? legend[tree.kinds[node]][1];
			const faded = this.matches ? !this.matches[node] : node < this.focus;

			brush.fill(colour, x, y, width - Number(width > 3), FLAME_ROW - 1, faded ? 0.25 : 1);
			brush.label(faded || colour === "hatched" ? "ink" : "on-fill", tree.names[node], x + 4,
				y + FLAME_ROW / 2, width - 8);
			if (node === this.cursor || (this.matches?.[node] && width > 3))
				brush.outline(x, y, width - 1, FLAME_ROW - 1, node === this.cursor ? 2 : 1);
		}
		this.status.textContent =
			[`${this.figures(this.totals[told])}: ${tree.names[told]}`, detail?.(told)]
				.filter(Boolean).join(" · ");
	}

	/** @param {MouseEvent} event */
	nodeAt({ offsetX, offsetY }) {
		return this.frames.find(({ x, width, row }) => row === Math.floor(offsetY / FLAME_ROW) &&
			offsetX >= x && offsetX < x + width)?.node ?? -1;
	}

	/** @param {number} node */
	point(node) {
		if (node === this.cursor)
			return;
		this.cursor = node;
		this.draw();
	}

	/** @param {number} node */
	zoom(node) {
		if (node >= 0)
			address.set({ [`${this.id}.zoom`]: node || "" });
	}

	/**
	 * Moves the cursor to the first frame that passes.
	 * @param {(frame: Frame) => boolean} test
	 * @param {(a: Frame, b: Frame) => number} order
	 */
	step(test, order) {
		const [frame] = this.frames.filter(test).sort(order);
		const { box } = this;

		if (!frame)
			return;
		this.point(frame.node);
		box.scrollTop = Math.min(Math.max(box.scrollTop,
			(frame.row + 1) * FLAME_ROW - box.clientHeight), frame.row * FLAME_ROW);
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const at = this.frames.find(({ node }) => node === this.cursor) ??
			this.frames.find(({ node }) => node === this.focus);

		if (!at)
			return;
		dispatchKey(event, {
			ArrowUp: () => this.step(to => to.row === at.row - 1 && to.x <= at.x,
				(a, b) => b.x - a.x),
			ArrowDown: () => this.step(
				to => to.node > 0 && this.flames.tree.parents[to.node] === at.node,
				(a, b) => b.width - a.width),
			ArrowLeft: () => this.step(to => to.row === at.row && to.x < at.x, (a, b) => b.x - a.x),
			ArrowRight: () => this.step(to => to.row === at.row && to.x > at.x,
				(a, b) => a.x - b.x),
			Enter: () => this.zoom(at.node),
			Escape: () => this.zoom(0),
		});
	}
}
