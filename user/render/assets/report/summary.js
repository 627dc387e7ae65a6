// SPDX-License-Identifier: GPL-2.0-only
// The headline figures, and the time by the number of threads running.
/* exported chosenLevels, levelChoices, describeLevels */
"use strict";

/** @param {Levels} levels */
function levelsLabel([least, most]) {
	return least === most ? String(least) :
		most < Infinity ? `${least}–${most}` : `${least} or more`;
}

/** @returns {Levels} */
function chosenLevels() {
	const [least, most] = address.get("running").split("-");

	return Number(least) > 0 ? [Number(least), most === "" ? Infinity : Number(most ?? least)] :
		[0, Infinity];
}

/** As --parallelism takes them. @param {Levels} levels */
function levelsKey([least, most]) {
	return least === most ? String(least) : `${least}-${most < Infinity ? most : ""}`;
}

/** @param {Scope} scope @returns {Choices} */
function levelChoices(scope) {
	const groups = levelGroups(scope.parallelism_ns.length - 1), chosen = chosenLevels();

	if (groups.length > 2)
		groups.splice(1, 0, [2, Infinity]);
	if (chosen[0] && !groups.some(levels => levelsKey(levels) === levelsKey(chosen)))
		groups.push(chosen);
	return [["", "any number"], ...groups.map(levels => /** @type {[string, string]} */ (
		[levelsKey(levels), levels[1] === 1 ? "1 (alone)" : levelsLabel(levels)]))];
}

/** @param {ArrayLike<number>} times @param {Levels} levels */
function timeAtLevels(times, [least, most]) {
	return sumOf(Array.from(times).slice(least, most + 1));
}

/** What the choice of running threads keeps, and why that is not what the histogram says. */
function describeLevels(/** @type {Stretch} */ stretch) {
	const levels = chosenLevels();

	if (!levels[0])
		return "";
	const [sampled, exact] = [stretch.sampledLevels(), stretch.levels()].map(
		times => timeAtLevels(times, levels));
	const selected = `Selected, with ${levelsLabel(levels)} running: ${formatTime(sampled)}, ` +
		`${formatPercent(sampled, stretch.latencyBase)}.`;

	return formatTime(sampled) === formatTime(exact) ? selected :
		`${selected} The histogram's ${formatTime(exact)} is exact. This comes from samples, ` +
		"which each know how many were running only at their own moment.";
}

/** @param {Stretch} stretch @returns {[id: string, title: string, value: string][]} */
function tilesOf({ elapsed, cpu, idle, whole, recording }) {
	const { info } = recording, cpus = Number(info.cpus);
	const isTimed = info.timestamps !== "no", hasRate = isTimed && elapsed > 0 && !info.unit;
	/** @type {[string, string, string | false][]} */
	const tiles = [
		["elapsed", whole ? "Elapsed" : "Elapsed in range", isTimed && formatTime(elapsed)],
		["cpu", info.unit ? "Events" : "CPU time", formatCost(cpu, recording)],
		["parallelism", "Average parallelism",
			hasRate && fixed(cpu / elapsed, 1) + (cpus ? ` of ${cpus}` : "")],
		["efficiency", "Parallel efficiency",
			hasRate && cpus > 0 && formatPercent(cpu, elapsed * cpus, 0)],
		["idle", "Idle", recording.hasWall && formatTime(idle)],
	];

	return tiles.flatMap(([id, title, value]) => value ? [[id, title, value]] : []);
}

registerView({
	id: "summary", tab: "", title: "Summary",
	create: ({ body }) => ({
		show(stretch) {
			body.replaceChildren();
			const list = append(body, "dl", "", "tiles");

			for (const [id, title, value] of tilesOf(stretch)) {
				const tile = append(list, "div");

				append(tile, "dt", title).id = `${id}-title`;
				append(tile, "dd", value).id = id;
			}
		},
	}),
});

/** @param {HTMLElement} box @param {Stretch} stretch */
function fillHistogram(box, stretch) {
	const times = stretch.levels();
	const focused = [...box.children].findIndex(button => button === document.activeElement);
	/** @type {Levels[]} */
	const groups = [[0, 0], ...levelGroups(times.length - 1)];
	const sums = groups.map(levels => timeAtLevels(times, levels));

	box.replaceChildren();
	groups.forEach((levels, i) => {
		const pressed = address.get("running") === levelsKey(levels);
		const button = addButton(box, "", () => address.set(
			pressed ? { running: "" } : { running: levelsKey(levels), tab: "profile" }));

		append(button, "span", i ? levelsLabel(levels) : "idle");
		append(button, "i").style.setProperty("--share", formatPercent(sums[i], Math.max(...sums)));
		append(button, "span", formatTime(sums[i])).dataset.value = String(sums[i]);
		append(button, "span", formatPercent(sums[i], stretch.elapsed, 0), "quiet");
		Object.assign(button,
			{ className: i ? "" : "hatched", disabled: !i, ariaPressed: String(pressed) });
		if (i === focused)
			button.focus();
	});
}

registerView({
	id: "histogram", tab: "", title: "Time by running threads", watches: ["running"],
	applies: (_, recording) => recording.hasWall,
	create({ body }) {
		const box = appendWithId(body, "div", "histogram");
		const note = appendWithId(body, "p", "histogram-note", "hint");

		return {
			show(stretch) {
				fillHistogram(box, stretch);
				note.textContent = (stretch.whole ? "" : "From samples. ") +
					(describeLevels(stretch) || "Click a row to filter functions.");
			},
		};
	},
});
