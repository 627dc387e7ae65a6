// SPDX-License-Identifier: GPL-2.0-only
// What is most worth changing, what each change would save, and the view that shows why.
/* exported EVIDENCE */
"use strict";

/**
 * @typedef {object} Finding  as in the JSON of a report; one of a service has more fields
 * @property {string} kind
 * @property {string} text
 * @property {number} wall_ns  what it would save
 * @property {number} is_assured
 * @property {string[]} steps
 */

/** The longest run of that name, or -1. @param {Stretch} stretch @param {string} name */
function longestBarNamed({ scope: { bars }, recording: { names } }, name) {
	return bars.name.reduce((best, id, bar) =>
		names[id] === name && !(bars.length[best] >= bars.length[bar]) ? bar : best, -1);
}

/** The step, among its neighbours on the path. @param {number} bar @returns {Keys} */
function evidenceOnPath(bar) {
	return { tab: "path", step: bar < 0 ? "" : bar };
}

/** What ran while that step did. @param {Scope} scope @param {number} bar @returns {Keys} */
function evidenceDuring({ bars }, bar) {
	return bar < 0 ? {} : { step: bar, from: inSeconds(bars.start[bar]),
		to: inSeconds(bars.start[bar] + bars.length[bar]) };
}

/**
 * By kind: the keys that show why. `bars` has the longest run of each of the finding's steps.
 * @type {Record<string, (finding: any, scope: Scope, bars: number[]) => Keys>}
 */
const EVIDENCE = {
	"unread-dependency": (_, scope, bars) => evidenceOnPath(bars[1]),
	"repeated-probes": (_, scope, bars) => ({ tab: "profile", ...evidenceDuring(scope, bars[0]) }),
	"alone": (_, scope, bars) => ({ "tab": "profile", "running": 1, "table.by": "functions",
		...evidenceDuring(scope, bars[0]) }),
	"serial": () => ({ "tab": "profile", "running": 1, "table.by": "functions" }),
	"crowded": () => ({ "tab": "path", "path.sort": "Runnable" }),
};

/** @param {Finding} finding @param {Stretch} stretch */
function evidenceFor(finding, stretch) {
	const bars = finding.steps.map(name => longestBarNamed(stretch, name));

	return EVIDENCE[finding.kind]?.(finding, stretch.scope, bars) ?? evidenceOnPath(bars[0] ?? -1);
}

/** @param {Element} list @param {Stretch} stretch @param {number} index */
function addFinding(list, stretch, index) {
	const finding = stretch.scope.findings[index];
	const button = addButton(append(list, "li"), "", () => {
		address.reset({ finding: index, ...evidenceFor(finding, stretch) }, ["theme", "scope"]);
		document.querySelector("#timeline-view, #tabs")?.scrollIntoView();
		/** @type {HTMLElement} */ (byId("tabs").querySelector("[aria-selected=true]"))
			.focus({ preventScroll: true });
	});
	const saving = append(button, "span", "", "saving");

	append(saving, "small", finding.is_assured ? "saves about" : "saves up to");
	append(saving, "strong", formatTime(finding.wall_ns)).dataset.value = String(finding.wall_ns);
	append(button, "span", finding.text, "sentence");
	append(button, "span", "Show why", "link");
	button.ariaCurrent = String(address.number("finding", -1) === index);
}

registerView({
	id: "findings", tab: "", title: "Findings", watches: ["finding"],
	applies: (scope, recording) => recording.hasWall && !scope.in_spans,
	create({ tools, body }) {
		const remark = append(tools, "span", "For the whole recording, and not the range", "hint");
		const list = appendWithId(body, "ol", "findings"), empty = append(body, "p", "", "quiet");

		return {
			show(stretch) {
				list.replaceChildren();
				stretch.scope.findings.forEach((_, index) => addFinding(list, stretch, index));
				remark.hidden = stretch.whole;
				setText(empty, list.children.length ? "" :
					"No change was found that would save 5% of the elapsed time.");
			},
		};
	},
});
