// One player: where they are, the timeline that led there, and what an operator can do about it.

import { get, path, send } from "../api.js";
import type { Route } from "../route.js";
import type { Page, Player, Queue } from "../types.js";
import { ask, field, reasonField } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import { count, duration, number, rating, secondsSince } from "../ui/format.js";
import { badge, button, columns, facts, heading, notice, panel, queueLink, roomLink, userText } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { actionsOn } from "./actions.js";
import { playerFacts } from "./matching.js";
import { identity, matches } from "./personal.js";
import { timeline } from "./timeline.js";

/** The panels beside the timeline, in order. */
const panels: ((player: Player, route: Route) => Child | Promise<Child>)[] = [whereabouts, identity, ratings, matches];

export async function playerDetail(route: Route, id: string): Promise<Child> {
	const player = await get<Player>(path`players/${id}`);
	const [log, ...side] = await Promise.all([
		actionsOn(route, { player_id: player.player_id }),
		...panels.map((draw) => draw(player, route)),
	]);
	return [
		heading(
			[player.name ? userText(player.name) : "Player", " ", badge(player.state), " ", player.banned && badge("banned")],
			h("code", {}, player.player_id),
			player.banned ? button("Unban", () => askToUnban(player)) : button("Ban", () => askToBan(player), "danger"),
		),
		player.banned && notice("bad", "This player is banned: they can neither log in nor queue."),
		columns(h("div", { class: "stack" }, side), panel("Timeline", timeline(route, player.history))),
		log,
	];
}

function whereabouts(player: Player): Child {
	const { state, queue, queued_at, room_id, history, disputed } = player;
	const sentence = {
		idle: "In no queue and no room",
		queued: "Waiting for a match",
		allocating: history.at(-1)?.cause === "ready_check" ? "In a room with a ready check" : "In a room that is finding a node",
		matched: "In a match",
	}[state];
	const since = state === "queued" ? queued_at : history.at(-1)?.at;
	return panel(
		"Now",
		facts({
			Where: sentence,
			For: since && duration(Math.floor(secondsSince(since))),
			Queue: queue && queueLink(queue),
			Room: room_id && roomLink(room_id),
			...playerFacts(player),
			"Flagged in": count(disputed, "room"),
		}),
	);
}

function ratings(player: Player): Child {
	const list = table(Object.entries(player.ratings), {
		key: ([queue]) => queue,
		empty: "They have no rating yet.",
		columns: [
			{ title: "Queue", cell: ([queue]) => queueLink(queue) },
			{ title: "Rating", numeric: true, cell: ([, standing]) => rating(standing.rating) },
			{ title: "Games", numeric: true, cell: ([, standing]) => number(standing.games) },
		],
	});
	return panel(
		"Ratings",
		list,
		button("Set rating", () => askForRating(player)),
	);
}

function askForRating({ player_id, queue, ratings }: Player): void {
	const suggestions = h("datalist", { id: "queue-names" });
	get<Page<Queue>>("queues", { limit: "500" }).then(
		({ items }) => suggestions.append(...items.map(({ name }) => h("option", { value: name }))),
		() => {}, // the name can still be typed
	);
	ask({
		title: "Set a rating",
		text: "A ticket that is waiting takes the new rating at once.",
		fields: [
			field("Queue", { name: "queue", required: true, list: "queue-names", value: queue ?? Object.keys(ratings)[0] }),
			suggestions,
			field("Rating", { name: "rating", type: "number", step: "any", required: true }),
			reasonField(),
		],
		confirm: "Set rating",
		async run(field) {
			await send("PUT", path`players/${player_id}/ratings/${field("queue")}`, { rating: Number(field("rating")), reason: field("reason") });
			return "The rating is set.";
		},
	});
}

function askToBan({ player_id, room_id }: Player): void {
	ask({
		title: "Ban this player?",
		text: [
			"Their ticket ends, and they can neither log in nor queue.",
			room_id && " The room that they are in goes on unless you void it.",
		],
		fields: reasonField(),
		confirm: "Ban",
		danger: true,
		async run(field) {
			await send("PUT", path`players/${player_id}/ban`, { reason: field("reason") });
			return "The player is banned.";
		},
	});
}

function askToUnban({ player_id }: Player): void {
	ask({
		title: "Lift this ban?",
		text: "They can log in and queue again.",
		fields: reasonField(),
		confirm: "Unban",
		async run(field) {
			await send("DELETE", path`players/${player_id}/ban`, { reason: field("reason") });
			return "The ban is lifted.";
		},
	});
}
