// SPDX-License-Identifier: GPL-2.0-only
// What the terminal says about the recording. Warnings come before everything else.
/* exported showWarnings, whyNoWall */
"use strict";

/** @typedef {{text: string, topic: string, remedies: string[], is_warning: number}} Note */

/** @param {Recording} recording @param {string} lacking */
function whyNoWall(recording, lacking) {
	return recording.has_switches ?
		`This page counts ${eventName(recording)}, so it has no ${lacking}. ` +
		"For times and findings, run wplat report." :
		`Without context switches there is no ${lacking}. Record with: wplat record --off-cpu`;
}

/** @param {Element} list @param {Note[]} notes */
function fillNotes(list, notes) {
	list.replaceChildren();
	for (const { text, topic, remedies } of notes) {
		const item = append(list, "li", "", "note");

		if (topic)
			append(item, "strong", `${topic}: `);
		item.append(text);
		for (const remedy of remedies)
			append(item, "small", remedy);
	}
}

/** @param {Recording} recording @param {Scope | undefined} scope @param {boolean} warnings */
function notesOf(recording, scope, warnings) {
	return [...recording.notes, ...scope?.notes ?? []].filter(
		note => Boolean(note.is_warning) === warnings);
}

/** A page without scopes has no views, so all its notes are here. @param {Recording} recording */
function showWarnings(recording) {
	const scope = chosenScope(recording);
	const notes = scope ? notesOf(recording, scope, true) : recording.notes;

	fillNotes(byId("warnings"), notes);
	byId("warnings").hidden = !notes.length;
}

registerView({
	id: "notes", tab: "", title: "Notes",
	applies: (scope, recording) => notesOf(recording, scope, false).length > 0,
	create({ body }, recording) {
		const list = appendWithId(body, "ul", "notes");

		return { show: ({ scope }) => fillNotes(list, notesOf(recording, scope, false)) };
	},
});
