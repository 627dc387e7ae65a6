// SPDX-License-Identifier: GPL-2.0-only
// A table that sorts and filters. Its keys in the address are ID.sort and ID.filter.
/* exported DataTable */
"use strict";

const ROWS_AT_FIRST = 100;

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => number | string | undefined} value
 * @property {(value: number) => string} [format]  a column without is text
 * @property {(row: R) => string} [detail]  a second line
 * @property {(row: R) => number | undefined} [rank]  what it sorts by, if not its value
 * @property {boolean} [ascending]  at the first click; text always is
 */

/**
 * @template R
 * @typedef {object} Listing
 * @property {Column<R>[]} columns  the first names the row
 * @property {R[]} rows
 * @property {string} sorted  the title of a column, until the reader picks another
 * @property {(row: R) => number} [share]  of a bar behind the name, from 0 to 1
 * @property {(row: R, walking: boolean) => void} [choose]
 * @property {(row: R) => boolean} [chosen]
 * @property {(row: R) => string} [classOf]
 * @property {boolean} [walks]  the arrow keys choose the row that they reach
 * @property {string} [empty]  why there are no rows
 */

/** @template [R=any] */
class DataTable {
	/** @param {Element} parent @param {string} id @param {Element} [tools]  gets the filter */
	constructor(parent, id, tools) {
		this.id = id;
		if (tools)
			addSearch(tools, `${id}.filter`, "Filter rows");
		this.box = Object.assign(append(parent, "div", "", "scroll rows"),
			{ role: "region", ariaLabel: "Rows" });
		const table = appendWithId(this.box, "table", id);

		this.titles = append(append(table, "thead"), "tr");
		this.body = append(table, "tbody");
		this.more = addButton(this.box, "", () => {
			this.limit *= 5;
			this.fill();
			if (this.more.hidden)
				this.box.focus();
		});
		this.more.className = "more";
		this.empty = appendWithId(parent, "p", `${id}-empty`, "empty");
		/** @type {Listing<R>} */
		this.listing;
		/** @type {R[]} Those that pass the filter, in order. */
		this.rows = [];
		this.limit = ROWS_AT_FIRST;
		this.body.onkeydown = event => this.takeKey(event);
	}

	/** @param {Listing<R>} listing */
	show(listing) {
		this.listing = listing;
		const { column, descending } = this.order(), { rows } = listing;
		const typed = address.get(`${this.id}.filter`), sign = descending ? -1 : 1;

		// Rows that have no value in the column come last, either way.
		this.rows = (typed ? rows.filter(this.filterFor(typed)) : rows)
			.map(row => ({ row, key: (column.rank ?? column.value)(row) }))
			.sort(({ key: a }, { key: b }) => a === undefined || b === undefined ?
				Number(a === undefined) - Number(b === undefined) :
				sign * (Number(a > b) - Number(a < b)))
			.map(({ row }) => row);
		this.limit = ROWS_AT_FIRST + Math.max(this.chosenIndex(), 0);
		this.box.hidden = !this.rows.length;
		setText(this.empty, this.rows.length ? "" : rows.length ?
			`No row matches “${typed}”: change the filter.` :
			listing.empty ?? "There are no rows.");
		this.makeTitles(column, descending);
		this.fill();
	}

	chosenIndex() {
		return this.listing.chosen ? this.rows.findIndex(this.listing.chosen) : -1;
	}

	/** Whatever text a row shows can be searched for. @param {string} typed */
	filterFor(typed) {
		const test = matcherFor(typed);
		const texts = this.listing.columns.filter(({ format }) => !format);

		return (/** @type {R} */ row) => texts.some(
			({ value, detail }) => test(String(value(row) ?? "")) || (detail && test(detail(row))));
	}

	/** A title after a minus is sorted the other way than at the first click. */
	order() {
		const { columns, sorted } = this.listing, typed = address.get(`${this.id}.sort`);
		const wanted = columns.find(({ title }) => title === typed.replace(/^-/, ""));
		const column = wanted ?? columns.find(({ title }) => title === sorted) ?? columns[0];
		const reversed = Boolean(wanted) && typed.startsWith("-");

		return { column, reversed, descending: reversed === (column.ascending ?? !column.format) };
	}

	/** @param {Column<R>} sorted @param {boolean} descending */
	makeTitles(sorted, descending) {
		const focused = [...this.titles.cells].findIndex(
			cell => cell.contains(document.activeElement));

		this.titles.replaceChildren();
		this.listing.columns.forEach((column, i) => {
			const cell = append(this.titles, "th", "", column.format ? "" : "text");
			const minus = column === sorted && !this.order().reversed ? "-" : "";
			const button = addButton(cell, column.title,
				() => address.set({ [`${this.id}.sort`]: minus + column.title }));

			if (column === sorted)
				cell.ariaSort = descending ? "descending" : "ascending";
			if (i === focused)
				button.focus();
		});
	}

	/** @param {R} row */
	addLine(row) {
		const line = append(this.body, "tr"), { columns, share, choose, chosen } = this.listing;

		line.className = this.listing.classOf?.(row) ?? "";
		line.style.setProperty("--share", formatPercent(share?.(row) ?? 0, 1));
		columns.forEach(({ title, value, format, detail }, i) => {
			const shown = value(row), cell = append(line, "td", "", format ? "" : "text");
			const isFigure = format && typeof shown === "number";
			const text = isFigure ? format(shown) : String(shown ?? "");

			cell.dataset.title = title;
			if (isFigure)
				cell.dataset.value = String(shown);
			if (choose && !i)
				append(cell, "button", text).tabIndex = -1;
			else
				cell.textContent = text;
			if (detail?.(row))
				append(cell, "small", detail(row));
		});
		if (choose)
			Object.assign(line, { className: "choice", onclick: () => choose(row, false) });
		if (chosen?.(row))
			line.ariaCurrent = "true";
	}

	focusedIndex() {
		return [...this.body.rows].findIndex(line => line.contains(document.activeElement));
	}

	/** Tab stops at one row only, and the arrows reach the others. */
	fill() {
		const hidden = this.rows.length - this.limit, focused = this.focusedIndex();
		const chosen = this.chosenIndex(), { scrollTop } = this.box;

		this.body.replaceChildren();
		for (const row of this.rows.slice(0, this.limit))
			this.addLine(row);
		setText(this.more, hidden > 0 ? `Show more (${formatCount(hidden)} left)` : "");
		this.box.tabIndex = this.listing.choose ? -1 : 0;
		this.box.scrollTop = scrollTop;
		const line = this.body.rows[Math.min(focused < 0 ? Math.max(chosen, 0) : focused,
			this.body.rows.length - 1)];
		const button = line?.querySelector("button");

		if (!button)
			return;
		button.tabIndex = 0;
		if (focused >= 0)
			button.focus();
		else if (chosen >= 0)
			this.box.scrollTop = Math.min(line.offsetTop - this.titles.offsetHeight, Math.max(
				scrollTop, line.offsetTop + line.offsetHeight - this.box.clientHeight));
	}

	/** @param {number} wanted */
	reach(wanted) {
		const index = Math.min(Math.max(wanted, 0), this.rows.length - 1);

		if (index >= this.limit) {
			this.limit = index + ROWS_AT_FIRST;
			this.fill();
		}
		this.body.rows[index].querySelector("button")?.focus();
		if (this.listing.walks)
			this.listing.choose?.(this.rows[index], true);
	}

	/** @param {KeyboardEvent} event */
	takeKey(event) {
		const at = this.focusedIndex();

		dispatchKey(event, {
			ArrowUp: () => this.reach(at - 1),
			ArrowDown: () => this.reach(at + 1),
			Home: () => this.reach(0),
			End: () => this.reach(Infinity),
		});
	}
}
