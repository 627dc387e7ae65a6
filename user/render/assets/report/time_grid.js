// SPDX-License-Identifier: GPL-2.0-only
// Rows of cells over time, on a canvas. It shares the timeline's range and zoom.
/* exported TimeGrid */
"use strict";

const GRID_AXIS = 20, GRID_KEY_STEP = 6, GRID_LEAST_DRAG = 4;
const GRID_HINT = "Drag or click to choose a range. Keys: arrows move, Enter chooses, " +
	"+ and - zoom, Esc shows all.";

/**
 * @typedef {{first: number, end: number, x: number, width: number}} GridColumn  one or more cells
 *
 * @typedef {object} Grid
 * @property {Stretch} stretch
 * @property {string[]} labels  by row
 * @property {number} gutter  their width
 * @property {number} rowHeight
 * @property {number} cellNs
 * @property {number} leastWidth  of a column, in pixels
 * @property {(brush: Brush, columns: GridColumn[], yOf: (row: number) => number) => void} paint
 * @property {(row: number, column: GridColumn) => string} describe
 */

class TimeGrid {
	/** @param {Element} parent @param {string} id @param {string} title @param {Element} foot */
	constructor(parent, id, title, foot = parent) {
		const box = append(parent, "div", "", "time-grid");

		this.canvas = Object.assign(appendWithId(box, "canvas", id),
			{ tabIndex: 0, role: "application", ariaLabel: `${title}. ${GRID_HINT}` });
		this.marker = Object.assign(append(box, "i"), { hidden: true });
		this.status = appendWithId(foot, "p", `${id}-status`, "status pointed");
		this.status.ariaLive = "polite";
		/** @type {Grid} */
		this.grid;
		/** @type {GridColumn[]} */
		this.columns = [];
		this.from = 0;
		this.to = 1;
		/** The width that time has. */
		this.room = 1;
		this.row = 0;
		/** The cursor's moment, or -1. */
		this.time = -1;
		/** Where a drag began, or -1. */
		this.anchor = -1;
		this.listen();
	}

	listen() {
		const { canvas } = this;

		canvas.onpointerdown = event => {
			canvas.setPointerCapture(event.pointerId);
			this.anchor = event.offsetX;
			this.follow(event);
		};
		canvas.onpointermove = event => this.follow(event);
		canvas.onpointerup = event => this.release(event.offsetX);
		canvas.onpointerleave = canvas.onpointercancel = () => {
			this.anchor = -1;
			this.point(this.row, -1);
		};
		canvas.onkeydown = event => this.takeKey(event);
	}

	/** @param {Grid} grid */
	show(grid) {
		const { stretch, labels, rowHeight, gutter } = this.grid = grid;
		const height = this.yOf(labels.length), brush = new Brush(this.canvas, height);

		[this.from, this.to] = shownPart(stretch.scope);
		this.layOut(brush.width);
		this.drawAxis(brush, height);
		labels.forEach((label, row) =>
			brush.label("ink", label, 0, this.yOf(row) + rowHeight / 2, gutter - 6));
		grid.paint(brush, this.columns, row => this.yOf(row));
		const [left, right] = [stretch.from, stretch.to].map(time => this.xOf(time));

		brush.fill("card", gutter, GRID_AXIS, left - gutter, height, 0.7);
		brush.fill("card", right, GRID_AXIS, brush.width - right, height, 0.7);
		this.point(this.row, this.time);
	}

	/** @param {number} row */
	yOf(row) {
		return GRID_AXIS + row * this.grid.rowHeight;
	}

	/** What is out of view lies at an edge. @param {number} time */
	xOf(time) {
		const { gutter } = this.grid, part = (time - this.from) / (this.to - this.from || 1);

		return gutter + Math.round(Math.min(Math.max(part, 0), 1) * this.room);
	}

	/** @param {number} x */
	timeAt(x) {
		const part = Math.min(Math.max((x - this.grid.gutter) / this.room, 0), 1);

		return Math.min(this.from + part * (this.to - this.from), this.to - 1);
	}

	/** @param {number} width */
	layOut(width) {
		const { cellNs, leastWidth, gutter } = this.grid;
		const cells = Math.max(Math.ceil(this.grid.stretch.scope.elapsed_ns / cellNs), 1);

		this.room = Math.max(width - gutter, 1);
		const each = Math.ceil(leastWidth * (this.to - this.from) / this.room / cellNs) || 1;

		this.columns = [];
		for (let first = Math.floor(this.from / cellNs / each) * each;
			first * cellNs < this.to; first += each) {
			const end = Math.min(first + each, cells), x = this.xOf(first * cellNs);

			this.columns.push({ first, end, x, width: this.xOf(end * cellNs) - x });
		}
	}

	/** @param {Brush} brush @param {number} height */
	drawAxis(brush, height) {
		const least = Math.max((this.to - this.from) * 90 / this.room, 1);
		const power = 10 ** Math.floor(Math.log10(least));
		const step = power * ([1, 2, 5].find(times => times * power >= least) ?? 10);

		for (let time = Math.ceil(this.from / step) * step; time < this.to; time += step) {
			const x = this.xOf(time);

			brush.fill("line", x, 2, 1, height);
			if (brush.width - x > 56)
				brush.label("quiet", this.moment(time), x + 4, GRID_AXIS / 2 - 1);
		}
	}

	/** @param {number} time */
	moment(time) {
		return formatOffset(time, this.grid.stretch.scope.elapsed_ns, this.to - this.from);
	}

	/** @param {number} time */
	columnAt(time) {
		const cell = time / this.grid.cellNs;

		return this.columns.find(({ first, end }) => first <= cell && cell < end);
	}

	/** @param {number} x @param {number} y @param {number} width @param {number} height */
	mark(x, y, width, height) {
		Object.assign(this.marker.style,
			{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
	}

	/** @param {number} row @param {number} time */
	point(row, time) {
		const { labels, rowHeight, cellNs, describe } = this.grid, column = this.columnAt(time);

		this.row = Math.min(Math.max(row, 0), labels.length - 1);
		this.time = column ? time : -1;
		this.marker.hidden = !column;
		this.status.classList.toggle("pointed", Boolean(column));
		this.status.textContent = !column ? GRID_HINT :
			`${describe(this.row, column)} · ${formatTime((column.end - column.first) * cellNs)} ` +
			`from ${this.moment(column.first * cellNs)}`;
		if (column)
			this.mark(column.x, this.yOf(this.row), column.width, rowHeight);
	}

	/** @param {PointerEvent} event */
	follow({ offsetX, offsetY }) {
		const { rowHeight, labels } = this.grid;

		this.point(Math.floor((offsetY - GRID_AXIS) / rowHeight), this.timeAt(offsetX));
		if (this.anchor < 0 || Math.abs(offsetX - this.anchor) < GRID_LEAST_DRAG)
			return;
		const [left, right] = [this.anchor, offsetX].map(x => this.xOf(this.timeAt(x)))
			.sort((a, b) => a - b);

		this.mark(left, GRID_AXIS, right - left, rowHeight * labels.length);
	}

	/** @param {number} x */
	release(x) {
		const { anchor } = this;

		this.anchor = -1;
		if (anchor >= 0 && Math.max(anchor, x) >= this.grid.gutter)
			this.choose(this.timeAt(Math.min(anchor, x)), this.timeAt(Math.max(anchor, x)));
	}

	/** Takes whole columns. @param {number} from @param {number} to */
	choose(from, to) {
		const first = this.columnAt(from), last = this.columnAt(to), { cellNs } = this.grid;

		if (first && last)
			address.set(rangeKeys(Math.max(first.first * cellNs, this.from),
				Math.min(last.end * cellNs, this.to)));
	}

	/** Past an edge, the view pans. @param {number} direction */
	move(direction) {
		const { scope } = this.grid.stretch, length = this.to - this.from;
		const step = Math.max(GRID_KEY_STEP * length / this.room,
			(this.columns[0].end - this.columns[0].first) * this.grid.cellNs);
		const time = this.time < 0 ? this.from :
			Math.min(Math.max(this.time + direction * step, 0), scope.elapsed_ns - 1);

		if (time < this.from || time >= this.to)
			address.set(viewKeys(scope, time - length / 2, time + length / 2), "grid-pan");
		this.point(this.row, time);
	}

	/** Around the cursor. @param {number} factor */
	zoom(factor) {
		const half = (this.to - this.from) * factor / 2;
		const middle = this.time < 0 ? (this.from + this.to) / 2 : this.time;

		address.set(viewKeys(this.grid.stretch.scope, middle - half, middle + half));
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const climb = (/** @type {number} */ rows) => this.time < 0 ?
			this.point(this.row, this.from) : this.point(this.row + rows, this.time);

		if (!this.columns.length)
			return;
		dispatchKey(event, {
			"ArrowLeft": () => this.move(-1),
			"ArrowRight": () => this.move(1),
			"ArrowUp": () => climb(-1),
			"ArrowDown": () => climb(1),
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			"Enter": () => this.choose(this.time, this.time),
			"Escape": () => address.set({ from: "", to: "", view: "" }),
		});
	}
}
