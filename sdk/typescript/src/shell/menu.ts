import { type Client, type Player, SkirmishError } from "@skirmish/sdk";
import { setAddress, waitsForPeople } from "./address.js";
import { button, el, facts, ratingDigits } from "./dom.js";
import type { PageGame } from "./game.js";
import type { Layout } from "./stage.js";

/** Shows the menu until the player asks for a match, under the name that they typed, or opens a replay file. */
export function showMenu(layout: Layout, game: PageGame, client: Client, me: Player): Promise<"play" | File> {
	return new Promise((resolve) => {
		const name = el("input", { value: me.name ?? "", placeholder: "Your name", ariaLabel: "Your name", maxLength: 32, spellcheck: false });
		const problem = el("p", { className: "bad", role: "alert" });
		const onsubmit = async (event: Event): Promise<void> => {
			event.preventDefault();
			const typed = name.value.trim();
			try {
				if (typed !== "" && typed !== me.name) await client.setName(typed);
				resolve("play");
			} catch (error) {
				problem.textContent = explain(error);
			}
		};
		const people = el("input", {
			type: "checkbox",
			checked: waitsForPeople(),
			onchange: () => setAddress({ bots: people.checked ? "no" : undefined }),
		});
		const file = el("input", { type: "file", hidden: true, onchange: () => file.files?.[0] && resolve(file.files[0]) });
		const standing = me.ratings[game.ticket.queue];
		const help = game.help?.[matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard"];
		layout.panel(
			"menu",
			el("h1", {}, game.title),
			el("p", { className: "quiet" }, game.tagline),
			game.choices?.(me),
			el("form", { onsubmit }, name, problem, el("button", { className: "primary" }, "Play")),
			game.hasBots && el("label", { className: "quiet" }, people, "Wait for people, and take no bot"),
			standing &&
				el(
					"p",
					{},
					`Rating ${standing.rating.toFixed(ratingDigits(standing.rating))} after ${standing.games} ${standing.games === 1 ? "match" : "matches"}`,
				),
			help && facts(help),
			game.replay &&
				el(
					"div",
					{},
					button("Open a replay file", () => file.click(), "link"),
					file,
				),
		);
	});
}

/** Shows why the page cannot go on, until the player has read it. */
export function showFailure(layout: Layout, error: unknown): Promise<void> {
	return new Promise((resolve) => {
		layout.panel(
			"failure",
			el("h2", {}, "That did not work"),
			el("p", { role: "alert" }, explain(error)),
			button("Back", resolve, "primary"),
		);
	});
}

function explain(error: unknown): string {
	const text = error instanceof SkirmishError ? error.detail : String(error);
	return text.charAt(0).toUpperCase() + text.slice(1);
}
