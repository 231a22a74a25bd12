import { type Client, hasCode, type Result, type Room } from "@skirmish/sdk";
import { button, el, facts, nameOf, ratingDigits, sentence } from "./dom.js";
import type { PageGame } from "./game.js";
import type { Layout } from "./stage.js";

/** How many seats the panel lists, best first. */
const maxListed = 10;

export type Choice = "again" | "replay" | "menu";

/** Shows how a match ended and what it did to the rating, until the player chooses what comes next. */
export async function showResult(layout: Layout, game: PageGame, client: Client, room: Room): Promise<Choice> {
	let result: Result | undefined;
	try {
		result = await room.result();
	} catch (error) {
		if (hasCode(error, "closed")) return "menu";
		if (!hasCode(error, "room_gone")) throw error;
	}
	const playing = room.seat >= 0;
	const rating = el("p", { className: "rating quiet", role: "status" }, playing && "Counting the result…");
	const chosen = new AbortController();
	const counted = playing ? showRating(rating, client, room, chosen.signal).catch(() => rating.replaceChildren()) : undefined;
	const [heading, tone] = verdict(room, result);
	layout.tools.replaceChildren();
	try {
		return await new Promise((resolve) => {
			const replay =
				game.replay &&
				playing &&
				result?.outcome === "finished" &&
				button("Watch replay", () => void counted?.then(() => resolve("replay")));
			layout.panel(
				"result",
				el("h1", { className: tone }, heading),
				el("p", { className: "quiet" }, result?.outcome === "void" && sentence(result.reason)),
				rating,
				result?.outcome === "finished" && (game.standings?.(result, room) ?? facts(standings(game, room, result))),
				playing && button("Play again", () => resolve("again"), "primary"),
				el(
					"div",
					{ className: "row" },
					replay,
					button("Menu", () => resolve("menu")),
				),
			);
		});
	} finally {
		chosen.abort();
	}
}

function verdict(room: Room, result: Result | undefined): [heading: string, tone: string] {
	if (result?.outcome === "left") return ["You left", "bad"];
	if (result?.outcome !== "finished") return [result ? "No result" : "The match ended without you", ""];
	const rank = result.ranks[room.team];
	if (rank === undefined) return ["Match over", ""];
	if (result.ranks.every((other) => other === rank)) return ["Draw", ""];
	if (rank === Math.min(...result.ranks)) return ["Victory", "good"];
	return [room.match.teams > 2 ? `Place ${rank} of ${room.match.teams}` : "Defeat", "bad"];
}

function standings(game: PageGame, room: Room, result: Result): [string, string][] {
	const rows = room.match.seats.map((seat, index) => {
		const report = result.data[index];
		const note = result.forfeited.includes(index) ? "gave up" : report === undefined ? "" : (game.describe?.(report) ?? "");
		return { rank: result.ranks[seat.team] ?? 0, name: nameOf(seat), note };
	});
	return rows
		.sort((a, b) => a.rank - b.rank)
		.slice(0, maxListed)
		.map(({ rank, name, note }) => [`${rank}. ${name}`, note]);
}

/** The change comes from the lobby's record, which alone knows whether the room was rated, and in which queue. */
async function showRating(line: HTMLElement, client: Client, room: Room, signal: AbortSignal): Promise<void> {
	const { cause } = await room.counted({ signal });
	if (room.late) return line.replaceChildren("You joined late, so your rating is unchanged.");
	const [{ matches }, me] = await Promise.all([client.matches({ limit: 1, signal }), client.me({ signal })]);
	const match = matches.find(({ roomId }) => roomId === room.id);
	if (!match && cause === "left") return line.replaceChildren("If this match is rated, it counts as a loss when it ends.");
	const change = match?.seats.find((seat) => seat.playerId === me.id)?.ratingChange;
	const after = match && me.ratings[match.queue]?.rating;
	if (change === undefined || after === undefined) {
		const withBot = match?.outcome === "finished" && match.seats.some((seat) => seat.bot);
		return line.replaceChildren(withBot ? "A match with a bot is not rated." : "Your rating is unchanged.");
	}
	const digits = ratingDigits(after);
	const signed = el("b", { className: change < 0 ? "bad" : "good" }, `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(digits)}`);
	line.className = "rating figure";
	line.replaceChildren(`${after.toFixed(digits)} `, signed);
}
