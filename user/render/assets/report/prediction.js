// SPDX-License-Identifier: GPL-2.0-only
// What a build would take on other CPUs, and the steps that are most worth making faster.
"use strict";

/**
 * @typedef {Record<string, any>} Predicted  a prediction or a what-if, as in the JSON
 *
 * @typedef {object} Forecast
 * @property {Predicted} replay
 * @property {Predicted[]} predictions
 * @property {Predicted[]} what_ifs
 * @property {{text: string}[]} caveats
 * @property {number} has_driver
 */

const FORECAST_HEIGHT = 260, FORECAST_TOP = 14, FORECAST_FOOT = 38, FORECAST_MARGIN = 26;

/** @param {Predicted} row */
function rangeText(row) {
	return `${formatTime(row.low_ns)} to ${formatTime(row.high_ns)}`;
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
	return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Scope} scope @param {Forecast} forecast */
function forecastHeadline(scope, { replay, has_driver: hasDriver }) {
	const jobs = replay.jobs === null ? " with any number of jobs" :
		hasDriver ? ` with ${counted(replay.jobs, "job")}` : "";

	return `${formatTime(scope.elapsed_ns)} elapsed on ${counted(replay.cpus, "CPU")}${jobs}; ` +
		`replayed, it takes ${formatTime(replay.elapsed_ns)} ` +
		`(${replay.error_percent < 0 ? "" : "+"}${replay.error_percent?.toFixed(1)}%).`;
}

/** @param {Brush} brush @param {number} highest @returns {(ns: number) => number} */
function drawTimeScale(brush, highest) {
	const power = 10 ** Math.floor(Math.log10(Math.max(highest / 5, 1)));
	const step = power * ([1, 2, 5].find(times => times * power * 5 >= highest) ?? 10);
	const top = Math.max(Math.ceil(highest / step), 1) * step;
	const yOf = (/** @type {number} */ ns) =>
		FORECAST_TOP + (1 - ns / top) * (FORECAST_HEIGHT - FORECAST_TOP - FORECAST_FOOT);

	for (let ns = 0; ns <= top; ns += step) {
		brush.fill("line", GUTTER - 10, Math.round(yOf(ns)), brush.width, 1);
		brush.label("quiet", formatTime(ns), 0, yOf(ns));
	}
	return yOf;
}

/** The table beside it has the same figures. @param {Brush} brush @param {Scope} scope */
function drawForecast(brush, scope) {
	const { predictions: rows, replay } = /** @type {Forecast} */ (scope.prediction);
	const { context } = brush, doublings = Math.log2(rows[rows.length - 1].cpus);
	const yOf = drawTimeScale(brush, Math.max(scope.elapsed_ns, ...rows.map(row => row.high_ns)));
	const xOf = (/** @type {number} */ cpus) =>
		GUTTER + Math.log2(cpus) / doublings * (brush.width - GUTTER - FORECAST_MARGIN);
	/** @param {Predicted[]} list @param {string} field */
	const points = (list, field) => list.map(row => `${xOf(row.cpus)} ${yOf(row[field])}`);
	const firm = rows.filter(row => !row.range_only);

	context.fillStyle = brush.paint("band");
	context.fill(new Path2D(`M${points(rows, "high_ns")} ${points(rows, "low_ns").reverse()}`));
	context.strokeStyle = context.fillStyle = brush.paint("accent");
	context.lineWidth = 2;
	context.stroke(new Path2D(`M${points(firm, "elapsed_ns")}`));
	for (const point of points(firm, "elapsed_ns"))
		context.fill(new Path2D(`M${point}m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0`));
	brush.fill("hot", xOf(replay.cpus) - 5, yOf(scope.elapsed_ns) - 5, 10, 10);
	context.textAlign = "center";
	for (const { cpus } of rows)
		brush.label("quiet", formatCount(cpus), xOf(cpus), FORECAST_HEIGHT - FORECAST_FOOT + 12);
	brush.label("quiet", "CPUs, with as many jobs", (GUTTER + brush.width) / 2,
		FORECAST_HEIGHT - 8);
}

/** @param {Forecast} forecast @returns {Column<Predicted>[]} */
function forecastColumns({ predictions }) {
	return [
		{ title: "CPUs", value: row => row.cpus, format: formatCount, ascending: true },
		{ title: "Elapsed", value: row => row.range_only ? "?" : row.elapsed_ns,
			format: formatTime },
		{ title: "Range", value: rangeText, rank: row => row.low_ns },
		{ title: "Speed-up", value: row => row.range_only ? "?" : row.speedup,
			format: times => `${times.toFixed(2)}x` },
		...predictions[0].peak_rss_bytes ? [{
			title: "Peak memory", value: (/** @type {Predicted} */ row) => row.peak_rss_bytes,
			format: (/** @type {number} */ bytes) => `${(bytes / 1e6).toFixed(1)} MB`,
		}] : [],
	];
}

/** A service has no jobs to place and no steps to speed up. @param {Scope} scope */
function hasForecast({ prediction }) {
	return Boolean(prediction && (prediction.has_driver || prediction.what_ifs.length));
}

registerView({
	id: "prediction", tab: "Prediction", title: "Predicted time against CPUs",
	watches: ["prediction."], applies: hasForecast,
	create({ body }) {
		const headline = appendWithId(body, "p", "prediction-headline", "status");
		const range = new Remarks(body, "prediction-range", "unranged");
		const pair = append(body, "div", "", "pair"), chart = append(pair, "div");
		const canvas = Object.assign(appendWithId(chart, "canvas", "prediction-chart"),
			{ role: "img", ariaLabel: "A chart of the table's elapsed times and ranges" });
		/** @type {DataTable<Predicted>} */
		const table = new DataTable(append(pair, "div"), "prediction");
		const caveats = new Remarks(body, "prediction-caveats");

		addLegend(chart, [["predicted", "accent"], ["its range", "band"], ["recorded", "hot"]]);
		return {
			show(stretch) {
				const { scope } = stretch, forecast = /** @type {Forecast} */ (scope.prediction);

				headline.textContent = forecastHeadline(scope, forecast);
				range.show([wholeTimeRemark(stretch)]);
				drawForecast(new Brush(canvas, FORECAST_HEIGHT), scope);
				table.show({ rows: forecast.predictions, columns: forecastColumns(forecast),
					sorted: "CPUs" });
				caveats.show([...forecast.caveats.map(({ text }) => text),
					`From: ${commandFor(stretch, "predict")}`]);
			},
		};
	},
});

registerView({
	id: "whatif", tab: "Prediction", title: "With one step twice as fast", watches: ["whatif."],
	applies: hasForecast,
	create({ body }) {
		const range = new Remarks(body, "whatif-range", "unranged");
		/** @type {DataTable<Predicted>} */
		const table = new DataTable(body, "whatif");

		return {
			show(stretch) {
				const { scope } = stretch, forecast = /** @type {Forecast} */ (scope.prediction);

				range.show([wholeTimeRemark(stretch)]);
				table.show({
					rows: forecast.what_ifs, sorted: "Saves",
					share: row => row.saving_ns / scope.elapsed_ns,
					choose: row => address.set(evidenceOnPath(longestBarNamed(stretch, row.step))),
					empty: forecast.predictions.every(row => row.range_only) ?
						"With these caveats, no saving can be predicted." :
						"No single step would save 1% of the elapsed time.",
					columns: [
						{ title: "Step", value: row => row.step },
						{ title: "Saves", value: row => row.saving_ns, format: formatTime },
						{ title: "Elapsed", value: row => row.elapsed_ns, format: formatTime },
						{ title: "Range", value: rangeText, rank: row => row.low_ns },
					],
				});
			},
		};
	},
});
