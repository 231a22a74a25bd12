import { get, path } from "../api.js";
import { href, type View } from "../route.js";
import type { Page, Queue, Standing } from "../types.js";
import { number, rating } from "../ui/format.js";
import { choices, heading, none, panel, playerLink } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

export const leaderboards: View = {
	path: "leaderboards",
	title: "Leaderboards",
	async render(route) {
		const names = (await get<Page<Queue>>("queues", { limit: "500" })).items.map((queue) => queue.name);
		const shown = route.path[1] ?? names[0] ?? "";
		const list = pagedTable(await loadPage<Standing>(route, "ranks", path`leaderboards/${shown}`), {
			key: (standing) => standing.player_id,
			empty: "Nobody has a rating in this queue.",
			columns: [
				{ title: "Player", cell: (standing) => playerLink(standing) },
				{ title: "Rank", numeric: true, cell: (standing) => number(standing.rank) },
				{ title: "Rating", numeric: true, cell: (standing) => rating(standing.rating) },
				{ title: "Deviation", numeric: true, cell: ({ deviation }) => (deviation ? `±${rating(deviation)}` : none()) },
				{ title: "Games", numeric: true, cell: (standing) => number(standing.games) },
			],
		});
		const queues = names.map((name) => ({ label: name, href: href(["leaderboards", name]), current: name === shown }));
		return [heading("Leaderboards", "As players see them."), choices("Queue", queues), panel(`Best of ${shown}`, list)];
	},
};
