// The log of what operators did.

import type { Route, View } from "../route.js";
import type { Action } from "../types.js";
import type { Child } from "../ui/dom.js";
import { date, rating } from "../ui/format.js";
import { badge, heading, none, panel, playerLink, roomLink, userText } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

export const actions: View = {
	path: "actions",
	title: "Action log",
	render: async (route) => [
		heading("Action log", "What was done with the admin token, here or through the API."),
		await actionsOn(route, {}),
	],
};

export async function actionsOn(route: Route, subject: { player_id?: string; room_id?: string }): Promise<Child> {
	const list = pagedTable(await loadPage<Action>(route, "actions", "actions", subject), {
		key: (action) => action.id,
		empty: "No operator has acted.",
		columns: [
			{ title: "When", cell: (action) => date(action.at) },
			{ title: "Action", cell: ({ kind }) => badge(kind, kind === "ban" ? "bad" : kind === "void_room" ? "warn" : "plain") },
			{
				title: "On",
				cell: ({ player_id, room_id }) =>
					player_id ? ["player ", playerLink({ player_id })] : room_id ? ["room ", roomLink(room_id)] : none(),
			},
			{ title: "Detail", cell: detail },
			{ title: "Reason", cell: (action) => userText(action.reason) },
		],
	});
	return panel("Operator actions", list);
}

function detail({ queue, rating: change }: Action): Child {
	if (!change) return queue ?? none();
	return `${queue}: ${change.from === undefined ? "unrated" : rating(change.from)} → ${rating(change.to)}`;
}
