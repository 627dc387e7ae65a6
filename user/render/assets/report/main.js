// SPDX-License-Identifier: GPL-2.0-only
// Holds what the reader has chosen, and keeps the summary and every view in step with it.
"use strict";

/** @param {Levels} levels */
function levelsLabel([least, most]) {
	return least === most ? String(least) : `${least}–${most}`;
}

/** @param {string} id  of a group of radio buttons */
function checkedIn(id) {
	return /** @type {HTMLInputElement} */ (byId(id).querySelector(":checked")).value;
}

class Page {
	/** @param {Recording} recording */
	constructor(recording) {
		this.recording = recording;
		this.hasWall = recording.weights !== "cpu";
		this.scopes = byId("scope", HTMLSelectElement);
		this.level = byId("level", HTMLSelectElement);
		this.timeline = new Timeline((from, to) => this.choose(from, to));
		this.flames = new Flames(recording);
		this.tables = new Tables(this.hasWall);
		/** @type {Stretch} */
		this.stretch;
		for (const scope of recording.scopes)
			append(this.scopes, "option", scope.name);
		byId("scope-label").hidden = recording.scopes.length < 2;
		if (recording.info.unit)
			for (const id of ["cpu-title", "cpu-weight"])
				showText(id, "Events");
		if (!this.hasWall)
			for (const input of byId("weight").querySelectorAll("input"))
				Object.assign(input, { checked: input.value === "cpu", disabled: true });
		this.listen();
		this.openScope();
	}

	listen() {
		this.scopes.onchange = () => this.openScope();
		this.level.onchange = () => this.showViews();
		byId("weight").onchange = () => this.showFlames();
		byId("view").onchange = () => this.showTable();
		addEventListener("resize", () => this.redraw());
		addEventListener("keydown", event => {
			if (!(event.target instanceof HTMLInputElement && event.target.type !== "radio"))
				dispatchKey(event, { "/": () => byId("search").focus() });
		});
	}

	get scope() {
		return this.recording.scopes[this.scopes.selectedIndex];
	}

	get levels() {
		return /** @type {Levels} */ (this.level.value.split("-").map(Number));
	}

	openScope() {
		const { scope } = this, groups = levelGroups(scope.parallelism_ns.length - 1);
		const { command } = this.recording.info;

		showText("title", command && this.recording.scopes.length < 2 ? command : scope.name);
		document.title = `${byId("title").textContent} · wplat`;
		byId("findings").replaceChildren();
		if (scope.in_spans) {
			const { count, running_ns: running, total_ns: total } = scope.in_spans;

			append(byId("findings"), "li",
				`This page has only the time for which ${count} spans ran: ` +
				`${formatTime(running)} of their ${formatTime(total)}. ` +
				"For the rest, run wplat spans.");
		}
		for (const finding of scope.findings)
			append(byId("findings"), "li", finding);
		this.level.replaceChildren(new Option("any number", "0-Infinity"),
			...groups.map(levels => new Option(
				levels[1] === 1 ? "1 (alone)" : levelsLabel(levels), levels.join("-"))));
		if (groups.length > 2)
			this.level.add(new Option("2 or more", "2-Infinity"), 2);
		this.choose();
	}

	/** @param {number} [from] @param {number} [to] */
	choose(from, to) {
		this.stretch = new Stretch(this.recording, this.scope, from, to);
		this.showSummary();
		this.timeline.show(this.stretch);
		this.showViews();
	}

	showViews() {
		this.showHistogram();
		this.showTable();
		this.showFlames();
	}

	showTable() {
		this.tables.show(this.stretch, checkedIn("view"), this.levels);
	}

	showFlames() {
		this.flames.show(this.stretch, checkedIn("weight"), this.levels);
	}

	redraw() {
		this.timeline.draw();
		this.flames.draw();
	}

	showSummary() {
		const { elapsed, cpu, idle, whole } = this.stretch, { info } = this.recording;
		const cpus = info.unit ? 0 : Number(info.cpus);

		showText("elapsed-title", whole ? "Elapsed" : "Elapsed in range");
		showText("elapsed", formatTime(elapsed));
		showText("cpu", formatCost(cpu, info));
		showText("parallelism", info.unit ? "unknown" :
			(elapsed ? cpu / elapsed : 0).toFixed(1) + (cpus ? ` of ${cpus}` : ""));
		showText("efficiency", cpus ? formatPercent(cpu, elapsed * cpus, 0) : "unknown");
		showText("idle", this.hasWall ? formatTime(idle) : "unknown");
	}

	showHistogram() {
		const times = this.stretch.levels(), box = byId("histogram");
		const focused = [...box.children].indexOf(/** @type {Element} */ (document.activeElement));
		/** @type {Levels[]} */
		const groups = this.hasWall ? [[0, 0], ...levelGroups(times.length - 1)] : [];
		const sums = groups.map(
			([least, most]) => times.slice(least, most + 1).reduce((sum, ns) => sum + ns, 0));

		box.replaceChildren();
		groups.forEach((levels, i) => {
			const button = append(box, "button", "", i ? "" : "hatched"), value = levels.join("-");

			append(button, "span", i ? levelsLabel(levels) : "idle");
			append(button, "i").style.setProperty("--share",
				formatPercent(sums[i], Math.max(...sums)));
			append(button, "span", formatTime(sums[i])).dataset.value = String(sums[i]);
			append(button, "span", formatPercent(sums[i], this.stretch.elapsed, 0), "quiet");
			button.disabled = !i;
			button.ariaPressed = String(this.level.value === value);
			button.onclick = () => {
				this.level.value = this.level.value === value ? "0-Infinity" : value;
				this.showViews();
			};
			if (i === focused)
				button.focus();
		});
		showText("histogram-note", !this.hasWall ? "For this, record with wplat record." :
			`${this.stretch.whole ? "" : "From samples. "}Click a row to filter functions.`);
	}
}

/** @param {Recording} recording */
function showOrigin({ info, engine, complete, lost_records: lost, weights, scopes }) {
	const date = info.date && new Date(Number(info.date) * 1000).toLocaleString();

	showText("origin", [info.host, info.kernel && `Linux ${info.kernel}`, date,
		engine && `${engine} engine`].filter(Boolean).join(" · "));
	showText("notice", [
		scopes.length ? "" : "Nothing ran in any scope.",
		complete ? "" : "The recording is cut short or damaged: this is its first part.",
		lost ? `${lost.toLocaleString("en")} records were lost: record with a larger -m.` : "",
		weights === "cpu" ? "This perf.data has no context switches, so it has no wall time." : "",
		weights === "perf" ? "Times are perf's samples, so they need not add up exactly." : "",
	].join(" ").trim());
}

async function start() {
	/** @type {Page | undefined} */
	let page;
	const preference = matchMedia("(prefers-color-scheme: dark)");
	const setTheme = (/** @type {boolean} */ dark) => {
		document.documentElement.classList.toggle("dark", dark);
		showText("theme", dark ? "Light" : "Dark");
		page?.redraw();
	};

	setTheme(preference.matches);
	preference.onchange = () => setTheme(preference.matches);
	byId("theme").onclick = () => setTheme(!document.documentElement.classList.contains("dark"));
	const recording = await unpack(byId("data").textContent ?? "");

	showOrigin(recording);
	if (recording.scopes.length) {
		byId("report").hidden = false;
		page = new Page(recording);
	}
}

start().catch(error => {
	showText("notice", `This report cannot be opened: ${error}. Export it again.`);
	throw error;
});
