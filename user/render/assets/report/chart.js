// SPDX-License-Identifier: GPL-2.0-only
// Draws the timeline: parallelism, idle gaps and the steps in their lanes.
/* exported Chart */
"use strict";

const GUTTER = 62, AXIS_HEIGHT = 20, CURVE_HEIGHT = 90, STRIP_HEIGHT = 18, SPACING = 8;
const CURVE_TOP = AXIS_HEIGHT + SPACING, GAPS_TOP = CURVE_TOP + CURVE_HEIGHT + SPACING;
const LANE_HEIGHT = 22, MAX_LANES_HEIGHT = 360;

/** @type {Record<string, string>} */
const STEP_COLOURS = {
	compile: "blue", crate: "blue", package: "blue", link: "orange", archive: "yellow",
	script: "green", shell: "green", driver: "grey", other: "purple",
};
/** @type {Record<string, string>} */
const CAUSE_COLOURS = {
	disk: "red", timer: "yellow", outside: "purple", interrupt: "green", runnable: "slate",
	unknown: "grey",
};

/**
 * The colour tells a step's kind, so a narrow bar keeps only its file's name.
 * @param {Brush} brush @param {string} name @param {number} room
 */
function nameToFit(brush, name, room) {
	return brush.context.measureText(name).width <= room ? name :
		name.replace(/^(compile|link|archive|crate|package|script) (\S*\/)?/, "");
}

/** @param {{missing_ns: number}} gap */
function describeUnrecorded({ missing_ns: ns }) {
	return `${ns ? formatTime(ns) : "an unknown time"} not recorded`;
}

class Chart {
	/** @param {Recording} recording @param {Scope} scope */
	constructor(recording, scope) {
		const { shares, bars } = scope;

		this.recording = recording;
		this.scope = scope;
		/** What is in view. */
		this.from = 0;
		this.to = scope.elapsed_ns;
		this.width = 1;
		this.lanes = bars.lane.reduce((most, lane) => Math.max(most, lane + 1), 1);
		this.laneHeight = Math.min(LANE_HEIGHT, MAX_LANES_HEIGHT / this.lanes);
		/** Counts of events give no curve, and without switches no gap is known. */
		this.lanesTop = recording.hasWall ? GAPS_TOP + STRIP_HEIGHT + SPACING :
			recording.info.unit ? CURVE_TOP : GAPS_TOP;
		this.height = Math.ceil(this.lanesTop + this.lanes * this.laneHeight);
		/** The CPU time before each bucket. */
		this.before = new Float64Array(Math.ceil(scope.elapsed_ns / scope.bucket_ns) + 2);
		for (let i = 0, { bucket, reach, cpu } = shares; i < bucket.length; i++)
			this.before[bucket[i] + 1] += reach[i] ? 0 : cpu[i];
		for (let i = 1; i < this.before.length; i++)
			this.before[i] += this.before[i - 1];
		const cpus = Number(recording.info.cpus) || 1, levels = scope.parallelism_ns.length;

		this.most = levels ? Math.max(levels - 1, Math.min(cpus, 2 * levels)) : cpus;
		this.unrecorded = scope.recording_gaps ?? [];
	}

	/** @param {number} time */
	xOf(time) {
		return GUTTER + (time - this.from) / (this.to - this.from) * this.width;
	}

	/** @param {number} x */
	timeAt(x) {
		return this.from + (x - GUTTER) / this.width * (this.to - this.from);
	}

	/** The average over the buckets under a pixel. @param {number} x */
	parallelismAt(x) {
		const width = this.scope.bucket_ns, last = this.before.length - 2;
		const first = Math.min(Math.max(Math.floor(this.timeAt(x) / width), 0), last);
		const end = Math.min(Math.max(Math.floor(this.timeAt(x + 1) / width), first + 1), last + 1);
		const length = Math.min(end * width, this.scope.elapsed_ns) - first * width;

		return Math.min((this.before[end] - this.before[first]) / Math.max(length, 1), this.most);
	}

	/**
	 * The left edge and the width of what is in view of a row, or null.
	 * @param {Table} table @param {number} i @returns {[number, number] | null}
	 */
	spanOf(table, i) {
		const start = table.start[i], end = start + table.length[i];

		if (end < this.from || start > this.to)
			return null;
		const left = this.xOf(Math.max(start, this.from));

		return [left, this.xOf(Math.min(end, this.to)) - left];
	}

	/** The row under a point. @param {Table} table @param {number} x @param {number} [lane] */
	rowAt(table, x, lane) {
		const from = this.timeAt(x - 1), to = this.timeAt(x + 1);

		return table.start.findIndex((start, i) => start <= to && start + table.length[i] >= from &&
			(lane === undefined || table.lane[i] === lane));
	}

	/** @param {Brush} brush */
	drawAxes(brush) {
		const rough = (this.to - this.from) / this.width * 90;
		const power = 10 ** Math.floor(Math.log10(rough));
		const step = power * ([1, 2, 5].find(n => n * power >= rough) ?? 10);
		const [worth, unit] = unitFor(this.scope.elapsed_ns);

		for (let n = Math.ceil(this.from / step); step > 0 && n * step <= this.to; n++) {
			const x = Math.round(this.xOf(n * step));

			brush.fill("line", x, 4, 1, this.height);
			if (x + 44 < GUTTER + this.width)
				brush.label("quiet", `${Number((n * step / worth).toFixed(6))} ${unit}`, x + 4, 10);
		}
		brush.label("ink", "Steps", 0, this.lanesTop + LANE_HEIGHT / 2);
	}

	/** @param {Brush} brush */
	drawCurve(brush) {
		const area = new Path2D(), base = CURVE_TOP + CURVE_HEIGHT;

		brush.fill("line", GUTTER, CURVE_TOP, this.width, 1);
		brush.fill("line", GUTTER, CURVE_TOP + CURVE_HEIGHT, this.width, 1);
		brush.label("quiet", `${this.most}`, GUTTER - 8 - 7 * `${this.most}`.length, CURVE_TOP);
		brush.label("quiet", "0", GUTTER - 15, CURVE_TOP + CURVE_HEIGHT - 4);
		brush.label("ink", "Running", 0, CURVE_TOP + CURVE_HEIGHT / 2);
		area.moveTo(GUTTER, base);
		for (let x = GUTTER; x < GUTTER + this.width; x++) {
			const y = base - this.parallelismAt(x) / this.most * CURVE_HEIGHT;

			area.lineTo(x, y);
			area.lineTo(x + 1, y);
		}
		area.lineTo(GUTTER + this.width, base);
		brush.context.fillStyle = brush.paint("accent");
		brush.context.fill(area);
	}

	/** Gaps that start and end inside one pixel are passed over. @param {Brush} brush */
	drawGaps(brush) {
		const { gaps } = this.scope, pixel = (this.to - this.from) / this.width;
		const lastBefore = (/** @type {number} */ time) => firstAtLeast(gaps.start, time) - 1;

		brush.label("ink", "Idle", 0, GAPS_TOP + STRIP_HEIGHT / 2);
		for (let i = Math.max(lastBefore(this.from), 0); gaps.start[i] <= this.to;
			i = Math.max(i + 1, lastBefore(gaps.start[i] + pixel))) {
			const span = this.spanOf(gaps, i), cause = this.recording.causes[gaps.cause[i]];

			if (!span)
				continue;
			if (span[1] > 2)
				brush.fill("hatched", span[0], CURVE_TOP, span[1], CURVE_HEIGHT);
			brush.fill(CAUSE_COLOURS[cause], span[0], GAPS_TOP, Math.max(span[1], 0.5),
				STRIP_HEIGHT);
			brush.label("on-fill", cause, span[0] + 4, GAPS_TOP + STRIP_HEIGHT / 2, span[1] - 6);
		}
	}

	/** Time that was not recorded has no width: it is a cut through all. @param {Brush} brush */
	drawUnrecorded(brush) {
		let free = 0;

		for (const gap of this.unrecorded) {
			const x = Math.round(this.xOf(gap.at_ns)), text = describeUnrecorded(gap);
			const width = brush.context.measureText(text).width + 8;
			const left = x + width < brush.width ? x + 3 : x - 3 - width;

			if (gap.at_ns < this.from || gap.at_ns > this.to)
				continue;
			brush.fill("card", x - 3, AXIS_HEIGHT, 6, this.height);
			for (const edge of [x - 3, x + 2])
				brush.fill("ink", edge, AXIS_HEIGHT, 1, this.height);
			if (left < free)
				continue;
			brush.fill("warning", left, AXIS_HEIGHT, width, STRIP_HEIGHT);
			brush.label("ink", text, left + 4, AXIS_HEIGHT + STRIP_HEIGHT / 2);
			free = left + width;
		}
	}

	/** @param {number} bar */
	topOf(bar) {
		return this.lanesTop + this.scope.bars.lane[bar] * this.laneHeight;
	}

	/** Of the bars that end in the same pixel, only the first is drawn. @param {Brush} brush */
	drawBars(brush) {
		const { bars, marks } = this.scope, { names, step_kinds: kinds } = this.recording;
		const drawn = new Float64Array(this.lanes), roomy = this.laneHeight >= 16;
		const height = this.laneHeight - (this.laneHeight > 4 ? 1 + Number(roomy) : 0);

		for (let i = 0; i < bars.start.length && bars.start[i] <= this.to; i++) {
			const span = this.spanOf(bars, i), y = this.topOf(i);

			if (!span || span[0] + span[1] < drawn[bars.lane[i]] + 1)
				continue;
			drawn[bars.lane[i]] = span[0] + span[1];
			brush.fill(STEP_COLOURS[kinds[bars.kind[i]]], span[0], y,
				Math.max(span[1] - Number(span[1] > 3), 1), height);
			if (roomy && span[1] > 26)
				brush.label("on-fill", nameToFit(brush, names[bars.name[i]], span[1] - 8),
					span[0] + 4, y + height / 2, span[1] - 8);
		}
		drawn.fill(0);
		for (let i = 0; i < marks.start.length; i++) {
			const span = this.spanOf(marks, i), lane = bars.lane[marks.bar[i]];
			const thickness = Math.min(3, Math.max(height / 2, 1));

			if (!span || span[0] + span[1] < drawn[lane] + 1)
				continue;
			drawn[lane] = span[0] + span[1];
			brush.fill("ink", span[0], this.topOf(marks.bar[i]) + height - thickness + 1, span[1],
				thickness);
		}
	}

	/**
	 * @param {HTMLCanvasElement} canvas
	 * @param {{from: number, to: number} | null} range  all else is dimmed
	 * @param {number[]} outlined  the chosen bar and the one that is pointed at, or -1
	 */
	draw(canvas, range, outlined) {
		const brush = new Brush(canvas, this.height);

		this.width = Math.max(brush.width - GUTTER - 1, 1);
		const chosen = outlined[0] < 0 ? null : this.spanOf(this.scope.bars, outlined[0]);

		if (chosen)
			brush.fill("wash", chosen[0], AXIS_HEIGHT, Math.max(chosen[1], 2), this.height);
		this.drawAxes(brush);
		if (!this.recording.info.unit)
			this.drawCurve(brush);
		if (this.recording.hasWall)
			this.drawGaps(brush);
		this.drawBars(brush);
		this.drawUnrecorded(brush);
		for (const bar of outlined) {
			const span = bar < 0 ? null : this.spanOf(this.scope.bars, bar);

			if (span)
				brush.outline(span[0], this.topOf(bar) - 1, span[1], Math.max(this.laneHeight, 4));
		}
		if (!range)
			return;
		const [left, right] = [range.from, range.to].map(
			time => this.xOf(Math.min(Math.max(time, this.from), this.to)));

		brush.fill("card", GUTTER, AXIS_HEIGHT, left - GUTTER, this.height, 0.55);
		brush.fill("card", right, AXIS_HEIGHT, brush.width, this.height, 0.55);
		brush.outline(left, AXIS_HEIGHT, right - left, this.height - AXIS_HEIGHT, 1);
	}
}
