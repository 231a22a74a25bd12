// The private rooms that are open.

import { path, send } from "../api.js";
import type { View } from "../route.js";
import type { PrivateRoom } from "../types.js";
import { ask, reasonField } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import { duration } from "../ui/format.js";
import { ago, badge, button, heading, muted, panel, playerLink, queueLink, roomLink } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

type Listed = PrivateRoom & { id: string; created_at: string };

export const privateRooms: View = {
	path: "private",
	title: "Private rooms",
	async render(route) {
		const list = pagedTable<Listed>(await loadPage<Listed>(route, "private", "private-rooms"), {
			key: (room) => room.id,
			empty: "None is open. A queue allows them with private_rooms: {enabled: true}.",
			columns: [
				{ title: "Code", cell: (room) => h("code", {}, room.code) },
				{ title: "Queue", cell: (room) => queueLink(room.queue) },
				{ title: "Seats", cell: (room) => `${room.members.length} of ${room.teams * room.team_size}` },
				{ title: "Members", cell: members },
				{ title: "State", cell: state },
				{ title: "Opened", cell: (room) => ago(room.created_at) },
				{ title: "Action", cell: (room) => button("Close", () => askToClose(room), "danger") },
			],
		});
		return [
			heading("Private rooms", "Players gather by a code, and are idle until their host starts an unrated match."),
			panel("Open now", list),
		];
	},
};

export function privateFacts(room: PrivateRoom | undefined): Record<string, Child> {
	return { "Private room": room && [h("code", {}, room.code), " ", state(room), members(room)] };
}

function members({ members }: PrivateRoom): Child {
	const teams = [...new Set(members.map((member) => member.team))].sort((a, b) => a - b);
	const names = (team: number): Child[] =>
		members
			.filter((member) => member.team === team)
			.map((member, i) => [i > 0 && ", ", playerLink(member), member === members[0] && muted(" hosts")]);
	return teams.map((team) => h("div", {}, muted(`Team ${team}: `), names(team)));
}

function state({ room_id, left_ms = 0 }: PrivateRoom): Child {
	if (room_id) return [badge("playing", "good"), " ", roomLink(room_id)];
	return [badge("waiting", "busy"), muted(` closes in ${duration(Math.round(left_ms / 1000))}`)];
}

function askToClose({ id, code, room_id }: Listed): void {
	ask({
		title: `Close private room ${code}?`,
		text: ["Its members are sent out, and its code stops working.", room_id && " Their match goes on unless you void it."],
		fields: reasonField(),
		confirm: "Close room",
		danger: true,
		async run(field) {
			await send("DELETE", path`private-rooms/${id}`, { reason: field("reason") });
			return "The private room is closed.";
		},
	});
}
