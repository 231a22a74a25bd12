import { href, type View } from "../route.js";
import type { Room } from "../types.js";
import type { Child } from "../ui/dom.js";
import { count, words } from "../ui/format.js";
import { ago, badge, choices, heading, muted, none, panel, roomLink } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";
import { outcome, roomDetail, roomState, seatName } from "./room.js";

const filters = ["", "unconfirmed", "reserved", "cancelling", "active", "finished", "void", "rolled_back", "flagged"];

export const rooms: View = {
	path: "rooms",
	title: "Rooms",
	async render(route) {
		if (route.path[1]) return roomDetail(route, route.path[1]);
		const state = route.query.get("state") ?? "";
		const list = pagedTable(await loadPage<Room>(route, "rooms", "rooms", { state }), {
			key: (room) => room.id,
			empty: state ? `No room is ${words(state).toLowerCase()}.` : "No rooms yet. They appear once players are matched.",
			columns: [
				{ title: "Room", cell: (room) => roomLink(room.id) },
				{ title: "State", cell: roomState },
				{ title: "Queue", cell: (room) => room.queue },
				{ title: "Players", cell: seated },
				{
					title: "Node",
					cell: ({ attempts }) => [attempts.at(-1)?.node_id ?? none(), attempts.length > 1 && muted(`, attempt ${attempts.length}`)],
				},
				{ title: "Result", cell: (room) => [outcome(room) ?? none(), " ", !!room.result?.flags?.length && badge("flagged", "bad")] },
				{ title: "Formed", numeric: true, cell: (room) => ago(room.created_at) },
			],
		});
		const states = filters.map((filter) => ({
			label: words(filter || "all"),
			href: href(["rooms"], filter ? { state: filter } : {}),
			current: filter === state,
		}));
		return [
			heading("Rooms", "Unconfirmed rooms come first, then the other live ones, then those that ended last."),
			choices("State", states),
			panel(`${words(state || "all")} rooms`, list),
		];
	},
};

function seated({ seats }: Room): Child {
	if (seats.length === 2) return seats.map((seat, i) => [i > 0 && muted(" v "), seatName(seat)]);
	const bots = seats.filter((seat) => seat.bot).length;
	return [count(seats.length - bots, "player"), bots > 0 && muted(` and ${count(bots, "bot")}`)];
}
