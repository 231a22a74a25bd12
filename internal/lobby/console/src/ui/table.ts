// Tables, and the paging of long ones. A list's cursors are kept in the address, so Back and reloading work.

import { get } from "../api.js";
import { href, type Route } from "../route.js";
import type { Page } from "../types.js";
import { type Child, h } from "./dom.js";
import { empty, muted } from "./parts.js";

const pageLength = 25;

export interface Column<Row> {
	title: string;
	cell(row: Row, index: number): Child;
	numeric?: boolean;
}

export interface Table<Row> {
	columns: Column<Row>[];
	key(row: Row, index: number): string;
	/** Shown in place of a table without rows. */
	empty: string;
	current?(row: Row): boolean;
}

export function table<Row>(rows: Row[], layout: Table<Row>): Child {
	if (rows.length === 0) return empty(layout.empty);
	const titles = layout.columns.map((column) => h("th", { scope: "col", class: column.numeric && "numeric" }, column.title));
	const lines = rows.map((row, i) =>
		h(
			"tr",
			{ key: layout.key(row, i), class: layout.current?.(row) && "current" },
			layout.columns.map(({ title, numeric, cell }) =>
				h("td", { "data-title": title, class: numeric && "numeric" }, h("div", {}, cell(row, i))),
			),
		),
	);
	return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, lines)));
}

export interface Paged<Row> {
	rows: Row[];
	pager: Child;
}

/** Loads the page of a list that the address names. `name` tells the lists of one view apart. */
export async function loadPage<Row>(route: Route, name: string, url: string, filters: Record<string, string> = {}): Promise<Paged<Row>> {
	const trail = route.query.getAll(name);
	const page = await get<Page<Row>>(url, { ...filters, limit: `${pageLength}`, after: trail.at(-1) ?? "" });
	return { rows: page.items, pager: pager(route, name, page.next) };
}

/** Links to the pages before and after the one that the address names. */
export function pager(route: Route, name: string, next: string | undefined): Child {
	const trail = route.query.getAll(name);
	if (trail.length === 0 && !next) return undefined;
	const link = (label: string, to: string[] | undefined): Child =>
		h("a", { class: "button", key: label, href: to && href(route.path, route.with(name, ...to)), "aria-disabled": !to && "true" }, label);
	return h(
		"nav",
		{ class: "pager", "aria-label": `Pages of ${name}` },
		muted(`Page ${trail.length + 1}`),
		link("Previous", trail.length > 0 ? trail.slice(0, -1) : undefined),
		link("Next", next ? [...trail, next] : undefined),
	);
}

export function pagedTable<Row>(page: Paged<Row>, layout: Table<Row>): Child {
	return [table(page.rows, page.pager ? { ...layout, empty: "Nothing is left on this page." } : layout), page.pager];
}
