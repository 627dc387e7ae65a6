// SPDX-License-Identifier: GPL-2.0-only
// The timeline's controls: choosing a range or a step, panning, zooming and pointing.
"use strict";

const TIMELINE_HINT = "Drag to choose a range. Click a step for what it waited for, or " +
	"double-click for its range. Ctrl+wheel zooms, Shift+drag pans. Keys: + − ← → move, " +
	"↑ ↓ pick a step, Space opens it, Enter takes its range, Esc clears.";
const LEAST_DRAG = 4;

class Timeline {
	/** @param {Card} card */
	constructor({ tools, body }) {
		this.fields = new RangeFields(tools, body);
		this.zoomButton = addButton(tools, "Zoom to range", () => address.set(
			viewKeys(this.stretch.scope, this.stretch.from, this.stretch.to)));
		addButton(tools, "Show all", () => this.reset());
		this.canvas = Object.assign(appendWithId(body, "canvas", "timeline"),
			{ tabIndex: 0, role: "application", ariaLabel: `Timeline. ${TIMELINE_HINT}` });
		this.legend = Object.assign(addLegend(body), { id: "timeline-legend" });
		this.status = appendWithId(body, "p", "timeline-status", "status pointed");
		this.status.ariaLive = "polite";
		this.empty = appendWithId(body, "p", "timeline-empty", "empty");
		/** @type {Stretch} */
		this.stretch;
		/** @type {Chart} */
		this.chart;
		/** @type {{x: number, time: number, pans: boolean, to?: number} | null} */
		this.drag = null;
		/** The one that is pointed at. */
		this.bar = -1;
		this.listen();
	}

	listen() {
		const { canvas } = this;

		canvas.onpointerdown = event => {
			canvas.setPointerCapture(event.pointerId);
			this.point(event.offsetX, event.offsetY);
			this.drag = event.button > 1 ? null : { x: event.offsetX,
				time: this.chart.timeAt(event.offsetX),
				pans: event.shiftKey || event.button === 1 };
		};
		canvas.onpointermove = event => this.move(event.offsetX, event.offsetY);
		canvas.onpointerup = () => this.release();
		canvas.onpointercancel = () => {
			this.drag = null;
			this.draw();
		};
		canvas.onpointerleave = event => event.pointerType === "mouse" && this.describe(-1);
		canvas.ondblclick = () => this.chooseBar();
		canvas.onkeydown = event => this.takeKey(event);
		canvas.addEventListener("wheel", event => this.takeWheel(event), { passive: false });
	}

	/** @param {Stretch} stretch */
	show(stretch) {
		const { recording, scope } = stretch, before = this.stretch;

		this.stretch = stretch;
		if (before?.scope !== scope) {
			this.chart = new Chart(recording, scope);
			this.bar = -1;
			this.explain(recording, scope);
		}
		if (before !== stretch)
			this.fields.show(stretch);
		[this.chart.from, this.chart.to] = shownPart(scope);
		this.zoomButton.disabled = stretch.whole;
		this.describe(this.bar);
		this.draw();
	}

	/** @param {Recording} recording @param {Scope} scope */
	explain({ step_kinds: kinds, causes, info, engine, hasWall }, { bars, gaps, marks }) {
		const present = (/** @type {string[]} */ list, /** @type {Float64Array} */ column) =>
			list.filter((_, index) => column.includes(index));
		/** @type {LegendEntry[]} */
		const entries = present(kinds, bars.kind).map(kind => [kind, STEP_COLOURS[kind]]);

		if (marks.start.length)
			entries.push(["critical path", "ink", "path"]);
		for (const cause of present(causes, gaps.cause))
			entries.push([`idle: ${cause}`, CAUSE_COLOURS[cause]]);
		if (this.chart.unrecorded.length)
			entries.push(["not recorded", "ink", "cut"]);
		fillLegend(this.legend, entries);
		setText(this.empty, !hasWall ? whyNoWall(this.chart.recording, "idle time") : [
			marks.start.length ? "" : "To see the critical path, record with --off-cpu.",
			engine === "module" ? "" : "To see why threads slept, record with --engine module.",
			info.arguments === "no" ? "To name steps by their files, leave out --no-args." : "",
		].filter(Boolean).join(" "));
	}

	draw() {
		const { drag, stretch } = this;
		const dragged = drag?.to === undefined ? null :
			{ from: Math.min(drag.time, drag.to), to: Math.max(drag.time, drag.to) };

		this.chart.draw(this.canvas, dragged ?? (stretch.whole ? null : stretch),
			[chosenBar(stretch.scope), this.bar]);
	}

	/** @param {number} from @param {number} to */
	view(from, to) {
		address.set(viewKeys(this.stretch.scope, from, to), "view");
	}

	/** @param {number} ns */
	pan(ns) {
		this.view(this.chart.from + ns, this.chart.to + ns);
	}

	/** @param {number} factor */
	zoom(factor, around = (this.chart.from + this.chart.to) / 2) {
		if (factor > 1 || this.chart.to - this.chart.from > NARROWEST_VIEW + 1)
			this.view(around - (around - this.chart.from) * factor,
				around + (this.chart.to - around) * factor);
	}

	reset() {
		address.set({ from: "", to: "", view: "", step: "" });
		this.fields.show(this.stretch);
	}

	/** @param {number} from @param {number} to */
	choose(from, to, gesture = "") {
		const { scope } = this.stretch, [first, end] = bucketsOf(scope, from, to);
		const range = rangeKeys(first * scope.bucket_ns, end * scope.bucket_ns);

		address.set({ ...range, view: address.get("view") }, gesture);
	}

	/** @param {number} x @param {number} y */
	move(x, y) {
		const { chart, drag } = this;

		if (drag?.pans) {
			this.pan(drag.time - chart.timeAt(x));
		} else if (drag && (drag.to !== undefined || Math.abs(x - drag.x) >= LEAST_DRAG)) {
			drag.to = chart.timeAt(x);
			this.draw();
		} else {
			this.point(x, y);
		}
	}

	/** @param {number} x @param {number} y */
	point(x, y) {
		const { chart } = this, lane = Math.floor((y - chart.lanesTop) / chart.laneHeight);

		if (x < GUTTER)
			this.describe(-1);
		else if (lane >= 0)
			this.describe(chart.rowAt(chart.scope.bars, x, lane));
		else
			this.describe(-1, this.momentAt(x));
	}

	release() {
		const { drag } = this;

		this.drag = null;
		if (drag?.to !== undefined)
			this.choose(Math.min(drag.time, drag.to), Math.max(drag.time, drag.to));
		else if (drag && !drag.pans)
			this.openBar();
		this.draw();
	}

	/** @param {number} time */
	offset(time) {
		return formatOffset(time, this.chart.scope.elapsed_ns, this.chart.to - this.chart.from);
	}

	/** @param {number} x */
	momentAt(x) {
		const { chart } = this, { gaps } = chart.scope, { names, causes, info } = chart.recording;
		const gap = chart.rowAt(gaps, x), at = `At ${this.offset(chart.timeAt(x))}`;
		const cut = chart.unrecorded.find(({ at_ns: time }) => Math.abs(chart.xOf(time) - x) <= 4);

		if (cut)
			return `At ${this.offset(cut.at_ns)}: ${describeUnrecorded(cut)} · ${cut.cause}`;
		if (info.unit)
			return at;
		if (gap < 0 || gaps.length[gap] < chart.timeAt(x + 1) - chart.timeAt(x))
			return `${at}: ${chart.parallelismAt(x).toFixed(1)} threads running`;
		return [`${at}: idle for ${formatTime(gaps.length[gap])}`, causes[gaps.cause[gap]],
			names[gaps.comm[gap]] && `until ${names[gaps.comm[gap]]} ran`,
			names[gaps.object[gap]] && `waiting on ${names[gaps.object[gap]]}`,
			names[gaps.waker[gap]] && `woken by ${names[gaps.waker[gap]]}`,
		].filter(Boolean).join(" · ");
	}

	/** @param {number} bar */
	describe(bar, otherwise = "") {
		const { scope, recording } = this.chart, { bars } = scope, { names, info } = recording;
		const before = this.bar, { wall, cpu } = costsOfBar(scope, bar);

		this.status.classList.toggle("pointed", bar >= 0 || Boolean(otherwise));
		setText(this.status, bar < 0 ? otherwise || TIMELINE_HINT : [
			names[bars.name[bar]],
			`${formatTime(bars.length[bar])} from ${this.offset(bars.start[bar])}`,
			recording.hasWall && `wall ${formatTime(wall)}`,
			`${info.unit ? "" : "CPU "}${formatCost(cpu, recording)}`,
			names[bars.exit[bar]] !== "?" && `exit ${names[bars.exit[bar]]}`,
			bars.path[bar] && `${formatTime(bars.path[bar])} on the critical path`,
		].filter(Boolean).join(" · "));
		this.bar = bar;
		if (bar !== before)
			this.draw();
	}

	/** A double click is a click first, and the two are one step for Back. */
	openBar() {
		if (this.bar >= 0)
			address.set({ step: this.bar, tab: "path" }, `step ${this.bar}`);
	}

	chooseBar() {
		const { bar, chart: { scope: { bars } } } = this;

		if (bar >= 0)
			this.choose(bars.start[bar], bars.start[bar] + bars.length[bar], `step ${bar}`);
	}

	/** @param {number} direction */
	pickBar(direction) {
		const { from, scope } = this.chart;
		const wanted = this.bar < 0 ? firstAtLeast(scope.bars.start, from) : this.bar + direction;
		const bar = Math.min(Math.max(wanted, 0), scope.bars.start.length - 1);

		this.describe(bar);
		if (bar >= 0)
			address.set(keysToReveal(scope, bar), "view");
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

		dispatchKey(event, {
			"ArrowLeft": () => this.pan((from - to) / 8),
			"ArrowRight": () => this.pan((to - from) / 8),
			"ArrowUp": () => this.pickBar(-1),
			"ArrowDown": () => this.pickBar(1),
			"+": () => this.zoom(0.5),
			"=": () => this.zoom(0.5),
			"-": () => this.zoom(2),
			" ": () => this.openBar(),
			"Enter": () => this.bar < 0 ? this.choose(from, to) : this.chooseBar(),
			"Escape": () => this.bar < 0 ? this.reset() : this.describe(-1),
		});
	}
}

registerView({
	id: "timeline", tab: "", title: "Timeline", watches: ["view", "step"],
	applies: (scope, { info }) => scope.elapsed_ns > 0 && info.timestamps !== "no",
	create: card => new Timeline(card),
});
