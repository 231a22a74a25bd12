import type { View } from "../route.js";
import type { Ban } from "../types.js";
import { h } from "../ui/dom.js";
import { date } from "../ui/format.js";
import { heading, panel, playerLink, userText } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";
import { accountForm, playerOf } from "./personal.js";
import { playerDetail } from "./player.js";
import { searchForm } from "./search.js";

export const players: View = {
	path: "players",
	title: "Players",
	async render(route) {
		if (route.path[1]) return playerDetail(route, route.path[1]);
		const account = route.query.get("account");
		if (account) return playerDetail(route, await playerOf(account));
		const bans = pagedTable(await loadPage<Ban>(route, "bans", "bans"), {
			key: (ban) => ban.player_id,
			empty: "Nobody is banned.",
			columns: [
				{ title: "Player", cell: (ban) => playerLink(ban) },
				{ title: "Since", cell: (ban) => date(ban.at) },
				{ title: "Reason", cell: (ban) => userText(ban.reason) },
			],
		});
		return [
			heading("Players", "Paste an id, or follow a player's link from a queue or a room."),
			panel("Where is this player?", searchForm("player", "Player id", h("button", { class: "primary" }, "Find"))),
			panel("Or find them by your own account", accountForm()),
			panel("Bans", bans),
		];
	},
};
