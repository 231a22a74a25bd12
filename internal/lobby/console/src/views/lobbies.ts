import { get } from "../api.js";
import type { View } from "../route.js";
import type { Lobby, Page } from "../types.js";
import { type Child, h } from "../ui/dom.js";
import { ago, badge, heading, none, panel, queueLink } from "../ui/parts.js";
import { table } from "../ui/table.js";

export const lobbies: View = {
	path: "lobbies",
	title: "Lobbies",
	async render(_route, summary) {
		// This lobby has no page for a queue that it may lack.
		const names = (queues: string[] | undefined): Child =>
			queues?.map((name, i) => [i > 0 && ", ", summary.differing_queues?.includes(name) ? name : queueLink(name)]) ?? none();
		const list = table((await get<Page<Lobby>>("lobbies")).items, {
			key: (lobby) => lobby.id,
			empty: "This lobby matches every queue. Several can share the work on PostgreSQL.",
			columns: [
				{ title: "Lobby", cell: (lobby) => [h("strong", {}, lobby.name), " ", lobby.self && badge("this_one", "busy")] },
				{ title: "Matches", cell: (lobby) => [names(lobby.queues), " ", lobby.stranded && badge("reaches_no_node", "bad")] },
				{
					title: "Settings",
					cell: ({ differing }) => (differing ? [badge("differ", "warn"), " ", differing.join(", ")] : badge("in_force", "good")),
				},
				{ title: "Joined", cell: (lobby) => ago(lobby.started_at) },
				{ title: "Lease renewed", cell: (lobby) => ago(lobby.heard_at) },
			],
		});
		return [
			heading("Lobbies", "Any lobby serves any request, and each queue is matched by one of them."),
			panel("Lobbies with a lease", list),
		];
	},
};
