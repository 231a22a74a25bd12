import { href } from "../route.js";
import { type Child, h, submitted } from "../ui/dom.js";

const roomId = /^[0-9a-f]{28}$/;

/** Goes to the player or the room whose id is typed. */
export function searchForm(id: string, label: string, ...more: Child[]): Child {
	const find = submitted((value) => {
		if (value("id") !== "") location.hash = href([roomId.test(value("id")) ? "rooms" : "players", value("id")]);
	});
	const input = h("input", {
		id,
		name: "id",
		type: "search",
		placeholder: label,
		"aria-label": label,
		autocomplete: "off",
		spellcheck: "false",
	});
	return h("form", { class: "search", role: "search", onsubmit: find }, input, more);
}
