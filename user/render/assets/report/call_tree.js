// SPDX-License-Identifier: GPL-2.0-only
// A tree of calls. Its nodes are in the order of a walk, so a subtree is a run of them.
/* exported CallTree */
"use strict";

class CallTree {
	/**
	 * Node 0 is the root.
	 * @param {string[]} names @param {ArrayLike<number>} kinds
	 * @param {ArrayLike<number>} back  how far before each node its parent is
	 */
	constructor(names, kinds, back) {
		this.names = names;
		this.kinds = kinds;
		this.parents = new Int32Array(names.length);
		/** Where each subtree ends. */
		this.ends = new Int32Array(names.length).fill(1);
		for (let i = names.length - 1; i > 0; i--) {
			const parent = this.parents[i] = i - back[i];

			this.ends[i] = Math.max(this.ends[i], i + 1);
			this.ends[parent] = Math.max(this.ends[parent], this.ends[i]);
		}
	}

	/** Each node's own value with those of all that it calls. @param {ArrayLike<number>} self */
	totals(self) {
		const totals = Float64Array.from(self);

		for (let i = totals.length - 1; i > 0; i--)
			totals[this.parents[i]] += totals[i];
		return totals;
	}

	/**
	 * @param {string} typed
	 * @param {Record<string, number>} kindsByName  names that stand for all the nodes of a kind
	 */
	search(typed, kindsByName) {
		const test = matcherFor(typed), known = new Map(), kind = kindsByName[typed.toLowerCase()];

		return this.names.map((name, i) => i > 0 &&
			(this.kinds[i] === kind || (known.get(name) ?? known.set(name, test(name)).get(name))));
	}

	/** Recursion counts once. @param {boolean[]} matches @param {Float64Array} totals */
	sumOfMatches(matches, totals) {
		let sum = 0;

		for (let node = 1; node < totals.length; node = matches[node] ? this.ends[node] : node + 1)
			sum += matches[node] ? totals[node] : 0;
		return sum;
	}
}
