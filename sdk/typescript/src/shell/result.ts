import { type Client, hasCode, type Result, type Room } from "@skirmish/sdk";
import { button, el, facts, nameOf } from "./dom.js";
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
	const counted = playing ? showRating(rating, game, client, room, chosen.signal).catch(() => rating.replaceChildren()) : undefined;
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
				el("p", { className: "quiet" }, result?.outcome === "void" && result.reason),
				rating,
				result?.outcome === "finished" && facts(standings(game, room, result)),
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
		const note = result.seats.includes(index) ? "gave up" : report === undefined ? "" : (game.describe?.(report) ?? "");
		return { rank: result.ranks[seat.team] ?? 0, name: nameOf(seat), note };
	});
	return rows
		.sort((a, b) => a.rank - b.rank)
		.slice(0, maxListed)
		.map(({ rank, name, note }) => [`${rank}. ${name}`, note]);
}

async function showRating(line: HTMLElement, game: PageGame, client: Client, room: Room, signal: AbortSignal): Promise<void> {
	const { cause } = await room.counted({ signal });
	if (room.match.seats.some((seat) => seat.bot)) return line.replaceChildren("A match with a bot is not rated.");
	if (cause === "left") return line.replaceChildren("You are rated when the match ends.");
	const after = cause === "finished" ? (await client.me({ signal })).ratings[game.ticket.queue]?.rating : undefined;
	if (after === undefined) return line.replaceChildren("Your rating is unchanged.");
	const change = after - (room.match.seats[room.seat]?.rating ?? after);
	const digits = Math.abs(after) < 100 ? 1 : 0; // some systems rate at around 25
	const signed = el("b", { className: change < 0 ? "bad" : "good" }, `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(digits)}`);
	line.className = "rating figure";
	line.replaceChildren(`${after.toFixed(digits)} `, signed);
}
