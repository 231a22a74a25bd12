// The panels of a player's page that hold the studio's own data: who they are, and what they played.

import { download, explain, get, path, send } from "../api.js";
import { href, type Route } from "../route.js";
import type { Match, Player } from "../types.js";
import { ask, field, reasonField, toast } from "../ui/dialog.js";
import { type Child, h, submitted } from "../ui/dom.js";
import { ago, badge, button, facts, json, panel, queueLink, ratingChange, roomLink, userText } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

export function accountForm(): Child {
	const find = submitted((value) => {
		location.hash = href(["players"], { account: value("account") });
	});
	const label = "The sub of their token";
	const input = h("input", { name: "account", type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
	return h("form", { class: "search", onsubmit: find }, input, h("button", {}, "Look up"));
}

export async function playerOf(account: string): Promise<string> {
	return (await get<Player>(path`accounts/${account}`)).player_id;
}

export function identity(player: Player): Child {
	const known = facts({
		Name: userText(player.name),
		Login: player.account ? ["Account ", userText(player.account)] : "Device",
		Profile: json(player.profile),
	});
	return panel(
		"Personal data",
		known,
		button("Rename", () => askForName(player)),
		button("Set profile", () => askForProfile(player)),
		button("Export", () => save(player)),
		button("Erase", () => askToErase(player), "danger"),
	);
}

export async function matches({ player_id }: Player, route: Route): Promise<Child> {
	const own = (match: Match) => match.seats.find((seat) => seat.player_id === player_id);
	const list = pagedTable(await loadPage<Match>(route, "matches", path`players/${player_id}/matches`), {
		key: (match) => match.room_id,
		empty: "They have played no match that is still kept.",
		columns: [
			{ title: "Room", cell: (match) => roomLink(match.room_id) },
			{ title: "Ended", cell: (match) => ago(match.ended_at) },
			{ title: "Queue", cell: (match) => queueLink(match.queue) },
			{
				title: "Rank",
				numeric: true,
				cell: (match) => (own(match)?.forfeited ? badge("left", "warn") : (own(match)?.rank ?? badge(match.cause))),
			},
			{ title: "Change", numeric: true, cell: (match) => ratingChange(own(match)?.rating_change) },
		],
	});
	return panel("Matches", list);
}

function askForName({ player_id, name }: Player): void {
	ask({
		title: "Rename this player",
		text: "The word filter does not apply. Past matches keep the old name.",
		fields: [field("Name, or nothing", { name: "name", value: name ?? "" }), reasonField()],
		confirm: "Rename",
		async run(field) {
			await send("PUT", path`players/${player_id}/name`, { name: field("name"), reason: field("reason") });
			return "The player is renamed.";
		},
	});
}

function askForProfile({ player_id, profile }: Player): void {
	ask({
		title: "Replace the profile",
		text: "The game gets it from the player's next match on.",
		fields: [field("JSON, or nothing", { name: "profile", value: JSON.stringify(profile) ?? "" }), reasonField()],
		confirm: "Save",
		async run(field) {
			await send("PUT", path`players/${player_id}/profile`, {
				profile: JSON.parse(field("profile").trim() || "null", exact),
				reason: field("reason"),
			});
			return "The profile is saved.";
		},
	});
}

function exact(_: string, value: unknown): unknown {
	if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
		throw new Error("a browser would round a number this large; quote it, or use the operator API");
	}
	return value;
}

function save({ player_id }: Player): void {
	download(path`players/${player_id}/export`, `player-${player_id}.json`).catch((error) => toast(explain(error)));
}

function askToErase({ player_id }: Player): void {
	ask({
		title: "Erase this player?",
		text: "Their name, profile, ratings, history, ban and the replays of their matches are deleted. This cannot be undone.",
		fields: field("Type erase to go on", { name: "sure", required: true, pattern: "erase" }),
		confirm: "Erase",
		danger: true,
		async run() {
			await send("DELETE", path`players/${player_id}`);
			location.hash = href(["players"]);
			return "The player is erased.";
		},
	});
}
