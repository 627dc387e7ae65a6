// SPDX-License-Identifier: GPL-2.0-only
// Opens the data, and shows the header and the views whenever the address changes.
"use strict";

const DARK_SYSTEM = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
	return address.get("theme") ? address.get("theme") === "dark" : DARK_SYSTEM.matches;
}

/** @param {Recording} recording */
function showHeader(recording) {
	const { info, engine, scopes } = recording, scope = chosenScope(recording);
	const date = info.date && new Date(Number(info.date) * 1000).toLocaleString();
	const title = (scopes.length < 2 && info.command) || scope?.name || "wplat";

	setText(byId("title"), title);
	document.title = `${title} · wplat`;
	setText(byId("origin"), [info.host, info.kernel && `Linux ${info.kernel}`, date,
		engine && `${engine} engine`].filter(Boolean).join(" · "));
	setText(byId("notice"), scope ? "" : "Nothing ran in any scope.");
	byId("scope", HTMLSelectElement).selectedIndex = scopes.indexOf(scope);
	showWarnings(recording);
}

/** @param {Recording} recording */
function listScopes({ scopes }) {
	const select = byId("scope", HTMLSelectElement);

	select.replaceChildren(...scopes.map(({ name }) => new Option(name)));
	select.onchange = () => address.reset({ scope: select.selectedIndex || "" },
		["theme", "tab", "weight", "table.by", "slow"]);
	byId("scope-label").hidden = scopes.length < 2;
}

class Page {
	constructor() {
		/** The id of the element whose data is open, or on its way. */
		this.source = "";
		/** @type {ViewFrame | null} */
		this.frame = null;
		/** @type {Promise<Recording> | undefined} */
		this.whole;
	}

	/** A page may hold more data, of only some spans. The key "slow" names it. */
	update() {
		const data = document.getElementById(`data-${address.get("slow")}`) ?? byId("data");

		document.documentElement.classList.toggle("dark", isDark());
		setText(byId("theme"), isDark() ? "Light" : "Dark");
		if (data.id !== this.source)
			this.open(data).catch(error => {
				setText(byId("notice"), `This report cannot be opened: ${error}. Export it again.`);
				document.body.ariaBusy = "false";
				throw error;
			});
		else if (this.frame)
			this.show(this.frame);
	}

	/** @param {HTMLElement} data */
	async open(data) {
		this.source = data.id;
		this.frame = null;
		document.body.ariaBusy = "true";
		const whole = await (this.whole ??= unpack(byId("data").textContent ?? ""));
		const recording = data.id === "data" ? whole : await unpack(data.textContent ?? "", whole);

		if (this.source !== data.id)
			return;
		listScopes(recording);
		byId("report").hidden = !recording.scopes.length;
		this.frame = new ViewFrame(recording);
		this.show(this.frame);
		document.body.ariaBusy = "false";
	}

	/** @param {ViewFrame} frame */
	show(frame) {
		showHeader(frame.recording);
		if (frame.recording.scopes.length)
			frame.update();
		updateControls();
	}
}

/** To the first search of the open tab. */
function focusSearch() {
	byId("panel").querySelector(/** @type {"input"} */ ("section:not([hidden]) [type=search]"))
		?.focus();
}

function start() {
	const page = new Page(), update = () => page.update();

	address.onchange = DARK_SYSTEM.onchange = update;
	new ResizeObserver(() => requestAnimationFrame(update)).observe(document.body);
	addEventListener("keydown", event => {
		if (!(event.target instanceof HTMLInputElement && event.target.type !== "radio"))
			dispatchKey(event, { "/": focusSearch });
	});
	byId("theme").onclick = () => address.set(
		{ theme: isDark() !== DARK_SYSTEM.matches ? "" : isDark() ? "light" : "dark" });
	update();
}

start();
