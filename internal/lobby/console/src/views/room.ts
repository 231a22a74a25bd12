// One room: its seats, attempts, result, cheat flags and replay.

import { download, explain, get, path, send } from "../api.js";
import type { Route } from "../route.js";
import type { Room, Seat } from "../types.js";
import { ask, reasonField, toast } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import { date, duration, number, rating, secondsSince, words } from "../ui/format.js";
import {
	badge,
	button,
	facts,
	heading,
	json,
	muted,
	none,
	notice,
	panel,
	playerLink,
	queueLink,
	ratingChange,
	userText,
} from "../ui/parts.js";
import { table } from "../ui/table.js";
import { actionsOn } from "./actions.js";

const offences: Record<string, string> = {
	desync: "Their checksum differed from the majority's or the node's",
	false_result: "They voted for another result than the majority or the node",
	no_majority: "They were part of a disagreement that nobody could settle; it blames nobody",
};

export function roomState(room: Room): Child {
	if (room.resuming) return badge("resuming", "busy");
	return room.state === "reserved" && room.unaccepted ? badge("ready_check", "busy") : badge(room.unconfirmed ? "unconfirmed" : room.state);
}

export const seatName = (seat: Seat): Child =>
	seat.bot || seat.erased ? muted(seat.bot ? seat.player_id : "erased player") : playerLink(seat);

/** How a room ended, in a few words. */
export function outcome({ ended_at, result, cause, state, unaccepted }: Room): string | undefined {
	if (!ended_at) return undefined;
	if (state === "rolled_back") return unaccepted ? "Not everybody accepted" : "No node took it";
	if (result?.outcome !== "finished") return words(cause ?? "operator_void");
	const ranks = result.ranks ?? [];
	const winners = ranks.flatMap((rank, team) => (rank === Math.min(...ranks) ? [team] : []));
	return winners.length === ranks.length ? "Draw" : `${winners.length > 1 ? "Teams" : "Team"} ${winners.join(", ")} won`;
}

export async function roomDetail(route: Route, id: string): Promise<Child> {
	const room = await get<Room>(path`rooms/${id}`);
	const seconds = secondsSince(room.created_at) - (room.ended_at ? secondsSince(room.ended_at) : 0);
	const overview = facts({
		Queue: queueLink(room.queue),
		Game: `${room.game}, version ${room.logic_version}`,
		Region: room.region,
		Backfill: backfill(room),
		Resuming: resuming(room),
		Formed: date(room.created_at),
		[room.ended_at ? "Lasted" : "Age"]: duration(Math.round(seconds)),
		Rated: room.rated ? "Yes" : room.private ? "No, a private match" : "No",
		Result: outcome(room) ?? muted("None yet"),
		"Node's note": room.result?.reason ? userText(room.result.reason) : undefined,
		Replay: room.replay_bytes ? `${number(room.replay_bytes / 1024, 1)} KiB` : muted(room.ended_at ? "None" : "After the match"),
	});
	return [
		heading(
			["Room ", roomState(room)],
			h("code", {}, room.id),
			!!room.replay_bytes && button("Download replay", () => saveReplay(room)),
			!room.ended_at && button("Void room", () => askToVoid(room), "danger"),
		),
		room.unconfirmed && notice("warn", "The node has yet to say whether it holds this room. The lobby asks until it answers or is lost."),
		panel("Overview", overview),
		panel("Seats", seats(room)),
		panel("Cheat flags", flags(room)),
		panel("Attempts", attempts(room)),
		await actionsOn(route, { room_id: room.id }),
	];
}

function resuming({ state, resumes, resumable }: Room): Child {
	const past = resumes && `Interrupted ${resumes === 1 ? "once" : `${resumes} times`}`;
	const now = state === "active" && (resumable ? "Saved at the lobby" : "Not saved, so void if its node is lost");
	return [past, now].filter(Boolean).join(". ") || undefined;
}

function backfill({ vacant, joining }: Room): Child {
	if (joining) return [`Seat ${joining.seat} is reserved for `, playerLink(joining)];
	return vacant && `Wants a player for seat ${vacant.join(", ")}`;
}

function seats({ seats, result, unaccepted }: Room): Child {
	// The game reports on the last player of each seat.
	const reported = (seat: Seat): unknown =>
		seats.findLast((other) => other.seat === seat.seat) === seat ? result?.data?.[seat.seat] : undefined;
	const notes = ({ player_id, bot, left, role, party, ready, joined_at }: Seat): Child => [
		role && [badge(role, "plain"), " "],
		!!party && [badge(`party ${party}`), " "],
		unaccepted && !bot && (ready ? badge("accepted", "good") : badge("not_accepted", "warn")),
		bot && badge("bot"),
		joined_at && [h("span", { title: date(joined_at) }, badge("joined_late")), " "],
		left ? badge("left", "warn") : result?.forfeited?.includes(player_id) && badge("forfeited", "warn"),
		result?.absent?.includes(player_id) && badge("absent", "warn"),
	];
	return table(seats, {
		key: (_, index) => `${index}`,
		empty: "It has no seats.",
		columns: [
			{ title: "Player", cell: (seat) => [seatName(seat), " ", notes(seat)] },
			{ title: "Seat", numeric: true, cell: (seat) => seat.seat },
			{ title: "Team", numeric: true, cell: (seat) => seat.team },
			{ title: "Hero", numeric: true, cell: (seat) => seat.hero_id },
			{ title: "Rank", numeric: true, cell: (seat) => result?.ranks?.[seat.team] ?? none() },
			{ title: "Rating", numeric: true, cell: (seat) => rating(seat.rating) },
			{ title: "Change", numeric: true, cell: (seat) => ratingChange(seat.rating_change) },
			{ title: "Reported", cell: (seat) => json(reported(seat)) },
		],
	});
}

function flags({ result, seats }: Room): Child {
	return table(result?.flags ?? [], {
		key: (_, index) => `${index}`,
		empty: "Nobody was flagged.",
		columns: [
			{ title: "Player", cell: (flag) => playerLink(seats.find((seat) => seat.player_id === flag.player_id) ?? flag) },
			{ title: "Offence", cell: (flag) => badge(flag.offence, flag.offence === "no_majority" ? "warn" : "bad") },
			{ title: "Meaning", cell: (flag) => offences[flag.offence] },
			{ title: "Frame", numeric: true, cell: (flag) => flag.frame ?? none() },
		],
	});
}

function attempts(room: Room): Child {
	return table(room.attempts, {
		key: (attempt) => attempt.allocation_id,
		empty: "No node has been asked.",
		columns: [
			{ title: "Node", cell: (attempt) => attempt.node_id },
			{ title: "Allocation", cell: (attempt) => h("code", {}, attempt.allocation_id) },
			{ title: "Began", cell: (attempt) => date(attempt.at) },
			{ title: "Outcome", cell: (attempt) => (attempt.end ? badge(attempt.end) : roomState(room)) },
		],
	});
}

function saveReplay(room: Room): void {
	download(path`rooms/${room.id}/replay`, `${room.id}.replay`).catch((error) => toast(explain(error)));
}

function askToVoid(room: Room): void {
	ask({
		title: "Void this room?",
		text:
			room.state === "active" || room.resuming
				? "The match stops and does not count. Its players become idle, and no rating changes. This cannot be undone."
				: "The room is given up, and its players return to the queue with their waiting time.",
		fields: reasonField(),
		confirm: "Void room",
		danger: true,
		async run(field) {
			await send("POST", path`rooms/${room.id}/void`, { reason: field("reason") });
			return "The room is void.";
		},
	});
}
