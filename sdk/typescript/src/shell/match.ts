import type { Room } from "@skirmish/sdk";
import { addChat } from "./chat.js";
import { button, el, setText } from "./dom.js";
import type { PageGame } from "./game.js";
import type { Layout } from "./stage.js";

/** From this round trip on, a player feels it. */
const slowPingMs = 150;
const confirmMs = 3000;

/** Runs the game's scene with ping, chat and a way out, and resolves when it is over. */
export function showMatch(layout: Layout, game: PageGame, room: Room): Promise<void> {
	layout.clear();
	const scene = game.play(room, layout);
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
			scene.frame(elapsedMs);
			setText(ping, room.connected ? `${Math.ceil(room.roundTripMs)} ms` : "offline");
			ping.classList.toggle("slow", !room.connected || room.roundTripMs >= slowPingMs);
			if (!room.connected && !room.ended) layout.announce("Reconnecting…");
			if (scene.over()) resolve();
		});
	});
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
