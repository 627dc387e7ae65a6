// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. Nodes are in the order of a walk, so a subtree is a run of them.
/* exported Flames */
"use strict";

const FLAME_ROW = 19, MAX_FLAME_ROWS = 500, NARROWEST_FRAME = 0.75;
const FLAME_HINT = "Click a frame to zoom in. Keys: arrows move, Enter zooms in, Esc zooms out.";
/** By enum call_kind. @type {[string, string, string?][]} */
const FLAME_KINDS = [
	["command", "slate"], ["user code", "orange"], ["kernel", "blue"], ["no known code", "grey"],
	["idle", "hatched", "hatched"],
];

/** @typedef {{node: number, x: number, width: number, row: number}} Frame */

class Flames {
	/** @param {Recording} recording */
	constructor({ nodes, names, info }) {
		this.canvas = byId("flame", HTMLCanvasElement);
		this.search = byId("search", HTMLInputElement);
		this.unplaced = nodes.name.length;
		this.idle = this.unplaced + 1;
		this.names = ["all", ...Array.from(nodes.name.subarray(1), id => names[id]),
			"[unplaced]", "[idle]"];
		this.kinds = [...nodes.kind, FLAME_KINDS.length - 2, FLAME_KINDS.length - 1];
		this.parents = Int32Array.from(this.names, (_, i) => i - (nodes.back[i] ?? i));
		/** Where each subtree ends. */
		this.ends = Int32Array.from(this.names, (_, i) => i + 1);
		for (let i = this.idle; i > 0; i--)
			this.ends[this.parents[i]] = Math.max(this.ends[this.parents[i]], this.ends[i]);
		this.totals = new Float64Array(0);
		/** @type {boolean[] | null} */
		this.matches = null;
		/** @type {Frame[]} */
		this.frames = [];
		this.focus = 0;
		this.cursor = -1;
		this.info = info;
		this.flat = info.stacks === "none";
		fillLegend("flame-legend", FLAME_KINDS);
		this.listen();
	}

	listen() {
		const { canvas } = this;

		canvas.onpointermove = event => this.point(this.nodeAt(event));
		canvas.onpointerleave = () => this.point(-1);
		canvas.onclick = event => this.zoom(this.nodeAt(event));
		canvas.onkeydown = event => this.takeKey(event);
		byId("unzoom").onclick = () => this.zoom(0);
		this.search.oninput = () => {
			const test = matcherFor(this.search.value), known = new Map();

			this.matches = !this.search.value ? null : this.names.map((name, i) =>
				i > 0 && (known.get(name) ?? known.set(name, test(name)).get(name)));
			this.draw();
		};
	}

	/** @param {Stretch} stretch @param {string} weight @param {Levels} levels */
	show(stretch, weight, levels) {
		const { node } = stretch.calls;

		this.totals = stretch.callsBy(this.names.length, i => node[i], weight, levels);
		this.totals[this.idle] = weight === "wall" && !levels[0] ? stretch.idleInRows : 0;
		this.totals[this.unplaced] =
			levels[0] ? 0 : stretch.unplaced[weight === "wall" ? "wall" : "cpu"];
		for (let i = this.idle; i > 0; i--)
			this.totals[this.parents[i]] += this.totals[i];
		while (this.focus && !this.totals[this.focus])
			this.focus = this.parents[this.focus];
		showText("flame-empty", !this.totals[0] ? "Nothing ran: widen the range or filter." :
			this.flat ? "This recording has no call stacks: record with -g." : "");
		this.cursor = -1;
		this.draw();
	}

	/** @param {number} width */
	layOut(width) {
		const { totals, ends, parents, focus } = this, scale = width / totals[focus];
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

	/** Recursion counts once. */
	matchedTime() {
		let sum = 0;

		for (let node = 1; node <= this.idle;) {
			sum += this.matches?.[node] ? this.totals[node] : 0;
			node = this.matches?.[node] ? this.ends[node] : node + 1;
		}
		return sum;
	}

	draw() {
		this.layOut(this.canvas.clientWidth);
		const rows = this.frames.reduce((most, frame) => Math.max(most, frame.row + 1), 1);
		const brush = new Brush(this.canvas, rows * FLAME_ROW), matched = this.matchedTime();

		for (const { node, x, width, row } of this.frames) {
			const y = row * FLAME_ROW, colour = FLAME_KINDS[this.kinds[node]][1];
			const faded = this.matches ? !this.matches[node] : node < this.focus;

			brush.fill(colour, x, y, width - Number(width > 3), FLAME_ROW - 1, faded ? 0.25 : 1);
			brush.label(faded || colour === "hatched" ? "ink" : "on-fill", this.names[node], x + 4,
				y + FLAME_ROW / 2, width - 8);
			if (node === this.cursor || (this.matches?.[node] && width > 3))
				brush.outline(x, y, width - 1, FLAME_ROW - 1, node === this.cursor ? 2 : 1);
		}
		byId("matches").textContent = !this.matches ? "" :
			`Matches: ${formatCost(matched, this.info)}, ${formatPercent(matched, this.totals[0])}`;
		byId("unzoom", HTMLButtonElement).disabled = !this.focus;
		this.describe(this.cursor < 0 ? this.focus : this.cursor);
	}

	/** @param {number} node */
	describe(node) {
		const ns = this.totals[node], hint = this.cursor < 0 ? ` · ${FLAME_HINT}` : "";

		byId("flame-status").textContent =
			`${formatCost(ns, this.info)}, ${formatPercent(ns, this.totals[0])}: ` +
			`${this.names[node]}${hint}`;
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
		if (node < 0)
			return;
		this.focus = node;
		this.draw();
	}

	/**
	 * Moves the cursor to the first frame that passes.
	 * @param {(frame: Frame) => boolean} test
	 * @param {(a: Frame, b: Frame) => number} order
	 */
	step(test, order) {
		const [frame] = this.frames.filter(test).sort(order);
		const box = /** @type {HTMLElement} */ (this.canvas.parentElement);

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
			ArrowDown: () => this.step(to => to.node > 0 && this.parents[to.node] === at.node,
				(a, b) => b.width - a.width),
			ArrowLeft: () => this.step(to => to.row === at.row && to.x < at.x, (a, b) => b.x - a.x),
			ArrowRight: () => this.step(to => to.row === at.row && to.x > at.x,
				(a, b) => a.x - b.x),
			Enter: () => this.zoom(at.node),
			Escape: () => this.zoom(0),
		});
	}
}
