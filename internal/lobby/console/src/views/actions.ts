// The log of what operators did.

import { href, type Route, type View } from "../route.js";
import type { Action } from "../types.js";
import type { Child } from "../ui/dom.js";
import { date, rating, words } from "../ui/format.js";
import { badge, choices, heading, none, panel, playerLink, roomLink, userText } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

const kinds = ["", "ban", "unban", "set_rating", "void_room", "drain_node", "rename", "set_profile", "erase_player"];

export const actions: View = {
	path: "actions",
	title: "Action log",
	async render(route) {
		const shown = route.query.get("kind") ?? "";
		const filters = kinds.map((kind) => ({
			label: words(kind || "all"),
			href: href(["actions"], kind ? { kind } : {}),
			current: kind === shown,
		}));
		return [
			heading("Action log", "What was done with the admin token, here or through the API."),
			choices("Kind", filters),
			await actionsOn(route, { kind: shown }),
		];
	},
};

export async function actionsOn(route: Route, subject: { player_id?: string; room_id?: string; kind?: string }): Promise<Child> {
	const list = pagedTable(await loadPage<Action>(route, "actions", "actions", subject), {
		key: (action) => action.id,
		empty: subject.kind ? "No operator has done that." : "No operator has acted.",
		columns: [
			{ title: "When", cell: (action) => date(action.at) },
			{ title: "Action", cell: ({ kind }) => badge(kind, kind === "ban" ? "bad" : kind === "void_room" ? "warn" : "plain") },
			{ title: "On", cell: target },
			{ title: "Detail", cell: detail },
			{ title: "Reason", cell: (action) => userText(action.reason) },
		],
	});
	return panel("Operator actions", list);
}

function target({ player_id, room_id, node_id }: Action): Child {
	if (player_id) return ["player ", playerLink({ player_id })];
	if (room_id) return ["room ", roomLink(room_id)];
	return node_id ? `node ${node_id}` : none();
}

function detail({ queue, rating: change, name }: Action): Child {
	if (name) return [userText(name.from), " → ", userText(name.to)];
	if (!change) return queue ?? none();
	return `${queue}: ${change.from === undefined ? "unrated" : rating(change.from)} → ${rating(change.to)}`;
}
