// The feed of results, as a studio's backend reads it.

import { get } from "../api.js";
import { href, type Route, type View } from "../route.js";
import type { Match, Page } from "../types.js";
import { type Child, h, submitted } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { ago, badge, heading, muted, none, panel, queueLink, roomLink } from "../ui/parts.js";
import { loadPage, type Paged, pagedTable, pager } from "../ui/table.js";
import { seatName } from "./room.js";

type Entry = Match & { cursor: string };

/** How many winners a row names. */
const maxNamed = 3;

export const results: View = {
	path: "results",
	title: "Results",
	async render(route) {
		const cursor = route.query.get("cursor");
		const list = pagedTable(await (cursor ? loadAfter(route, cursor) : loadPage<Entry>(route, "results", "results/latest")), {
			key: (entry) => entry.cursor,
			empty: cursor ? "Nothing follows this cursor: its reader has caught up." : "No match has ended that is still kept.",
			columns: [
				{ title: "Room", cell: (entry) => roomLink(entry.room_id) },
				{ title: "Queue", cell: (entry) => [queueLink(entry.queue), " ", entry.private && badge("private")] },
				{
					title: "Outcome",
					cell: (entry) => [badge(entry.cause), " ", entry.seats.some((seat) => seat.flagged) && badge("flagged", "bad")],
				},
				{ title: "Won by", cell: winners },
				{ title: "Cursor", cell: (entry) => h("code", {}, entry.cursor) },
				{ title: "Ended", numeric: true, cell: (entry) => ago(entry.ended_at) },
			],
		});
		return [
			heading("Results", "The feed that your backend reads: the end of each room that was played."),
			panel("What has your backend yet to read?", cursorForm()),
			panel(cursor ? "Results after the cursor" : "Latest results", list),
		];
	},
};

/** The feed always names a next page, so it takes a second look to tell whether that holds anything. */
async function loadAfter(route: Route, cursor: string): Promise<Paged<Entry>> {
	const { items, next } = await get<Page<Entry>>("results", { after: route.query.getAll("results").at(-1) ?? cursor, limit: "25" });
	const more = items.length > 0 && (await get<Page<Entry>>("results", { after: next ?? "", limit: "1" })).items.length > 0;
	return { rows: items, pager: pager(route, "results", more ? next : undefined) };
}

function cursorForm(): Child {
	const show = submitted((value) => {
		location.hash = href(["results"], { cursor: value("cursor").trim() });
	});
	const label = "The cursor that it has stored";
	const input = h("input", { name: "cursor", type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
	return h("form", { class: "search", onsubmit: show }, input, h("button", {}, "Show"));
}

function winners({ seats }: Entry): Child {
	const ranks = seats.flatMap((seat) => seat.rank ?? []);
	if (ranks.length === 0) return none();
	if (new Set(ranks).size === 1) return muted("Draw");
	const won = seats.filter((seat) => seat.rank === Math.min(...ranks) && !seat.forfeited);
	return [
		won.slice(0, maxNamed).map((seat, i) => [i > 0 && ", ", seatName(seat)]),
		won.length > maxNamed && muted(` and ${count(won.length - maxNamed, "other")}`),
	];
}
