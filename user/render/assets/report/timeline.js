// SPDX-License-Identifier: GPL-2.0-only
// The timeline's controls: choosing a range, panning, zooming and pointing.
/* exported Timeline */
"use strict";

const TIMELINE_HINT = "Drag to choose a range, or double-click a step. Ctrl+wheel zooms, and " +
	"Shift+drag pans. Keys: + − ← → move, ↑ ↓ pick a step, Enter chooses, Esc clears.";
const NARROWEST_VIEW = 1e5, LEAST_DRAG = 4;

class Timeline {
	/** @param {(from?: number, to?: number) => void} choose  with nothing for the whole scope */
	constructor(choose) {
		this.choose = choose;
		this.canvas = byId("timeline", HTMLCanvasElement);
		this.fields = ["from", "to"].map(id => byId(id, HTMLInputElement));
		/** @type {Stretch} */
		this.stretch;
		/** @type {Chart} */
		this.chart;
		/** @type {{x: number, time: number, pans: boolean, to?: number} | null} */
		this.drag = null;
		this.bar = -1;
		this.due = false;
		this.listen();
	}

	listen() {
		const { canvas } = this;

		canvas.onpointerdown = event => {
			canvas.setPointerCapture(event.pointerId);
			this.drag = { x: event.offsetX, time: this.chart.timeAt(event.offsetX),
				pans: event.shiftKey || event.button === 1 };
		};
		canvas.onpointermove = event => this.move(event.offsetX, event.offsetY);
		canvas.onpointerup = canvas.onpointercancel = () => this.release();
		canvas.onpointerleave = () => this.describe(-1);
		canvas.ondblclick = () => this.chooseBar();
		canvas.onkeydown = event => this.takeKey(event);
		canvas.addEventListener("wheel", event => this.takeWheel(event), { passive: false });
		for (const field of this.fields)
			field.onchange = () => this.takeFields();
		byId("zoom-range").onclick = () => this.view(this.stretch.from, this.stretch.to);
		byId("whole").onclick = () => this.reset();
	}

	/** @param {Stretch} stretch */
	show(stretch) {
		if (this.stretch?.scope !== stretch.scope) {
			this.chart = new Chart(stretch.recording, stretch.scope);
			this.explain(stretch.recording, stretch.scope);
			this.describe(-1);
		}
		this.stretch = stretch;
		this.fields[0].value = String(stretch.from / 1e9);
		this.fields[1].value = String(Number((stretch.to / 1e9).toFixed(3)));
		byId("zoom-range", HTMLButtonElement).disabled = stretch.whole;
		this.draw();
	}

	/** @param {Recording} recording @param {Scope} scope */
	explain({ step_kinds: kinds, causes, info, engine }, { bars, gaps, marks }) {
		const present = (/** @type {string[]} */ list, /** @type {Float64Array} */ column) =>
			[...new Set(column)].sort((a, b) => a - b).map(index => list[index]);
		/** @type {[string, string, string?][]} */
		const entries = [];

		for (const kind of present(kinds, bars.kind))
			entries.push([kind, STEP_COLOURS[kind]]);
		if (marks.start.length)
			entries.push(["critical path", "ink", "path"]);
		for (const cause of present(causes, gaps.cause))
			entries.push([`idle: ${cause}`, CAUSE_COLOURS[cause]]);
		fillLegend("timeline-legend", entries);
		showText("timeline-empty", [
			info["off-cpu"] === "yes" ? "" : "To see the critical path, record with --off-cpu.",
			engine === "module" ? "" : "To see why threads slept, record with --engine module.",
			info.arguments === "no" ? "To name steps by their files, leave out --no-args." : "",
		].join(" ").trim());
	}

	draw() {
		const { drag, stretch } = this;
		const dragged = drag?.to === undefined ? null :
			{ from: Math.min(drag.time, drag.to), to: Math.max(drag.time, drag.to) };

		this.due = false;
		this.chart.draw(this.canvas, dragged ?? (stretch.whole ? null : stretch), this.bar);
	}

	drawSoon() {
		if (!this.due)
			requestAnimationFrame(() => this.draw());
		this.due = true;
	}

	/** @param {number} from @param {number} to */
	view(from, to) {
		const all = this.chart.scope.elapsed_ns;
		const length = Math.min(Math.max(to - from, NARROWEST_VIEW), all);

		this.chart.from = Math.min(Math.max(from, 0), all - length);
		this.chart.to = this.chart.from + length;
		this.drawSoon();
	}

	/** @param {number} ns */
	pan(ns) {
		this.view(this.chart.from + ns, this.chart.to + ns);
	}

	/** @param {number} factor */
	zoom(factor, around = (this.chart.from + this.chart.to) / 2) {
		if (factor > 1 || this.chart.to - this.chart.from > NARROWEST_VIEW)
			this.view(around - (around - this.chart.from) * factor,
				around + (this.chart.to - around) * factor);
	}

	reset() {
		this.view(0, Infinity);
		this.choose();
	}

	/** @param {number} x @param {number} y */
	move(x, y) {
		const { chart, drag } = this;

		if (drag?.pans) {
			this.pan(drag.time - chart.timeAt(x));
		} else if (drag && (drag.to !== undefined || Math.abs(x - drag.x) >= LEAST_DRAG)) {
			drag.to = chart.timeAt(x);
			this.drawSoon();
		} else if (x < GUTTER) {
			this.describe(-1);
		} else if (y >= LANES_TOP) {
			this.describe(
				chart.rowAt(chart.scope.bars, x, Math.floor((y - LANES_TOP) / chart.laneHeight)));
		} else {
			this.describe(-1, this.momentAt(x));
		}
	}

	release() {
		const { drag } = this;

		this.drag = null;
		if (drag?.to !== undefined)
			this.choose(Math.min(drag.time, drag.to), Math.max(drag.time, drag.to));
	}

	/** @param {number} x */
	momentAt(x) {
		const { chart } = this, { gaps } = chart.scope, { names, causes } = chart.recording;
		const gap = chart.rowAt(gaps, x), at = `At ${formatOffset(chart.timeAt(x))}:`;

		if (gap < 0 || gaps.length[gap] < chart.timeAt(x + 1) - chart.timeAt(x))
			return `${at} ${chart.parallelismAt(x).toFixed(1)} threads running`;
		return [`${at} idle for ${formatTime(gaps.length[gap])}`, causes[gaps.cause[gap]],
			names[gaps.comm[gap]] && `until ${names[gaps.comm[gap]]} ran`,
			names[gaps.object[gap]] && `waiting on ${names[gaps.object[gap]]}`,
			names[gaps.waker[gap]] && `woken by ${names[gaps.waker[gap]]}`,
		].filter(Boolean).join(" · ");
	}

	/** @param {number} bar */
	describe(bar, otherwise = TIMELINE_HINT) {
		const { scope: { bars, marks }, recording: { names, info }, barWall, barCpu } = this.chart;

		byId("timeline-status").textContent = bar < 0 ? otherwise : [
			names[bars.name[bar]],
			`${formatTime(bars.length[bar])} from ${formatOffset(bars.start[bar])}`,
			`wall ${formatTime(barWall[bar])}`,
			`${info.unit ? "" : "CPU "}${formatCost(barCpu[bar], info)}`,
			names[bars.exit[bar]] !== "?" && `exit ${names[bars.exit[bar]]}`,
			marks.bar.includes(bar) && "on the critical path",
		].filter(Boolean).join(" · ");
		if (bar !== this.bar)
			this.drawSoon();
		this.bar = bar;
	}

	chooseBar() {
		const { bars } = this.chart.scope;

		if (this.bar >= 0)
			this.choose(bars.start[this.bar], bars.start[this.bar] + bars.length[this.bar]);
	}

	/** @param {number} direction */
	pickBar(direction) {
		const { from, to, scope: { bars } } = this.chart;
		const wanted = this.bar < 0 ? firstAtLeast(bars.start, from) : this.bar + direction;
		const bar = Math.min(Math.max(wanted, 0), bars.start.length - 1);

		this.describe(bar);
		if (bar >= 0 && !this.chart.spanOf(bars, bar))
			this.pan(bars.start[bar] - (from + to) / 2);
	}

	takeFields() {
		const [from, to] = this.fields.map(field => Math.round(field.valueAsNumber * 1e9));
		const ends = [from || 0, Number.isNaN(to) ? Infinity : to];

		this.choose(Math.min(...ends), Math.max(...ends));
	}

	/** A plain turn of the wheel is left to scroll the page. @param {WheelEvent} event */
	takeWheel(event) {
		const { chart } = this, sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);

		if (event.ctrlKey || event.metaKey)
			this.zoom(2 ** (event.deltaY / 200), chart.timeAt(event.offsetX));
		else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
			this.pan(chart.timeAt(sideways) - chart.timeAt(0));
		else
			return;
		event.preventDefault();
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const { from, to } = this.chart;
		/** @type {Record<string, () => void>} */
		const actions = {
			"ArrowLeft": () => this.pan((from - to) / 8),
			"ArrowRight": () => this.pan((to - from) / 8),
			"ArrowUp": () => this.pickBar(-1),
			"ArrowDown": () => this.pickBar(1),
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			"Enter": () => this.bar < 0 ? this.choose(from, to) : this.chooseBar(),
			"Escape": () => this.bar < 0 ? this.reset() : this.describe(-1),
		};

		dispatchKey(event, actions);
	}
}
