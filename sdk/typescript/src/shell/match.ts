import type { Room } from "@skirmish/sdk";
import { addChat } from "./chat.js";
import { button, el, nameOf, setText } from "./dom.js";
import type { PageGame } from "./game.js";
import type { Layout } from "./stage.js";

/** From this round trip on, a player feels it. */
const slowPingMs = 150;
const confirmMs = 3000;
/** How many of the awaited players are named. */
const maxNamed = 3;

/** Runs the game's presenter with ping, chat and a way out, and resolves when it is over. */
export function showMatch(layout: Layout, game: PageGame, room: Room): Promise<void> {
	layout.clear();
	const presenter = game.play(room, layout);
	const ping = el("span", { className: "ping quiet", title: "The round trip to the server" });
	layout.tools.append(ping);
	if (room.seat < 0) {
		layout.tools.append(button("Stop watching", () => room.close()));
	} else {
		addChat(layout, room);
		layout.tools.append(surrenderButton(room));
	}
	return new Promise((resolve) => {
		layout.run((elapsedMs) => {
			presenter.frame(elapsedMs);
			const offline = room.pause?.reason === "reconnecting";
			setText(ping, offline ? "offline" : `${Math.ceil(room.roundTripMs)} ms`);
			ping.classList.toggle("slow", offline || room.roundTripMs >= slowPingMs);
			layout.pause(describePause(room));
			if (presenter.over()) resolve();
		});
	});
}

function describePause({ pause, match, seat }: Room): string {
	if (!pause) return "";
	if (pause.reason === "counting") return "Confirming the result…";
	const others = pause.awaited.filter((awaited) => awaited !== seat);
	if (others.length === 0) return "Reconnecting…";
	const who = others.length > maxNamed ? `${others.length} players` : others.map((other) => nameOf(match.seats[other])).join(", ");
	return `Waiting for ${who}…${pause.leftMs > 0 ? ` ${Math.ceil(pause.leftMs / 1000)} s` : ""}`;
}

/** It takes a second press, since a browser's dialog would stop the game. */
function surrenderButton(room: Room): HTMLButtonElement {
	const press = (): void => {
		// The result's screen reports a failure.
		if (surrender.classList.contains("bad")) room.surrender().catch(() => {});
		surrender.classList.add("bad");
		setText(surrender, "Give up?");
		setTimeout(() => {
			surrender.classList.remove("bad");
			setText(surrender, "Surrender");
			surrender.blur(); // the keys are the game's again
		}, confirmMs);
	};
	const surrender = button("Surrender", press);
	return surrender;
}
