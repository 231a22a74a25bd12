import { type ChatLine, type Room, SkirmishError } from "@skirmish/sdk";
import { button, el, nameOf } from "./dom.js";
import type { Layout } from "./stage.js";

const maxLines = 8;

/** Adds a room's chat to the page. Enter opens it, and a line that begins with "/t " goes to the team. */
export function addChat(layout: Layout, room: Room): void {
	const lines = el("ol", { role: "log" });
	const teams = room.match.seats.length > room.match.teams;
	const placeholder = teams ? "Say something, or /t for your team" : "Say something";
	const input = el("input", { hidden: true, placeholder, ariaLabel: "Chat", maxLength: 170, enterKeyHint: "send" });
	const show = (line: ChatLine): void => {
		lines.append(line.refused ? el("li", { className: "bad" }, `Not sent: ${line.refused.detail}`) : spoken(room, line));
		if (lines.childElementCount > maxLines) lines.firstElementChild?.remove();
	};
	const open = (): void => {
		input.hidden = false;
		input.focus();
	};
	const onsubmit = (event: Event): void => {
		event.preventDefault();
		const [, team, text = ""] = /^(\/t )?(.*)$/s.exec(input.value.trim()) ?? [];
		try {
			if (text !== "") room.say(text, team ? "team" : "all");
			input.value = "";
			input.blur();
		} catch (refused) {
			if (!(refused instanceof SkirmishError)) throw refused;
			show({ refused });
		}
	};
	const onKey = (event: KeyboardEvent): void => {
		if (event.key === "Escape") input.blur();
		if (event.key !== "Enter" || event.target !== document.body) return;
		event.preventDefault();
		open();
	};
	input.onblur = () => (input.hidden = true);
	addEventListener("keydown", onKey);
	const stop = (): void => removeEventListener("keydown", onKey);
	room.result().then(stop, stop);
	room.onChat(show);
	layout.chat.append(lines, el("form", { onsubmit }, input));
	layout.tools.append(button("Chat", open));
}

function spoken(room: Room, { seat, to, text }: Exclude<ChatLine, { refused: SkirmishError }>): HTMLElement {
	const speaker = room.match.seats[seat];
	const name = el(
		"b",
		{ className: speaker?.team === room.team ? "good" : "rival" },
		el("bdi", {}, nameOf(speaker)),
		to === "team" && " (team)",
	);
	return el("li", {}, name, el("bdi", {}, text));
}
