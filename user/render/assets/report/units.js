// SPDX-License-Identifier: GPL-2.0-only
// Figures as text.
/* exported formatTime, formatCount, formatCost, formatOffset, formatPercent, eventName */
"use strict";

/** As printf rounds: a tie goes to the even digit. @param {number} value */
function fixed(value, decimals = 0) {
	const isTie = value * 2 ** (decimals + 1) % 2 === 1, worth = 10 ** decimals;

	return (isTie ? 2 * Math.round(value * worth / 2) / worth : value).toFixed(decimals);
}

/** As style.c does. @param {number} ns */
function formatTime(ns) {
	if (!ns)
		return "0 s";
	if (ns >= 999.5e6)
		return `${fixed(ns / 1e9, ns < 9.995e9 ? 2 : 1)} s`;
	if (ns >= 999.5e3)
		return `${fixed(ns / 1e6, ns < 9.95e6 ? 1 : 0)} ms`;
	return `${fixed(ns / 1e3, ns < 9.95e3 ? 1 : 0)} us`;
}

/** @param {number} count */
function formatCount(count) {
	return Math.round(count).toLocaleString("en");
}

/** @param {Recording} recording */
function eventName({ info }) {
	return info.event || "events";
}

/**
 * A recording of an event that is no clock may have counts in the place of CPU time.
 * @param {number} cost @param {Recording} recording
 */
function formatCost(cost, recording) {
	return recording.info.unit ? `${formatCount(cost)} ${eventName(recording)}` : formatTime(cost);
}

/** The unit for the moments of something so long. @param {number} ns @returns {[number, string]} */
function unitFor(ns) {
	return ns >= 1e9 ? [1e9, "s"] : ns >= 1e6 ? [1e6, "ms"] : [1e3, "us"];
}

/**
 * A moment of something that is `length` long, with the digits to tell apart a hundred moments of
 * the part that is `shown`.
 * @param {number} ns
 */
function formatOffset(ns, length = 1e9, shown = length) {
	const [worth, unit] = unitFor(length), needed = Math.ceil(Math.log10(100 * worth / shown));
	const decimals = Math.min(Math.max(needed, worth === 1e9 ? 2 : 0), Math.log10(worth));

	return `${fixed(ns / worth, decimals)} ${unit}`;
}

/** @param {number} part @param {number} whole */
function formatPercent(part, whole, decimals = 1) {
	return `${fixed(whole ? 100 * (part / whole) : 0, decimals)}%`;
}
