// The players and their figures: during the match, and in its result.

import type { Result, Room } from "@skirmish/sdk";
import { el, setText } from "@skirmish/sdk/shell";
import { iconElement } from "../art/icons.js";
import type { Statistics } from "../types.js";
import { seatName, type Viewpoint } from "../viewpoint.js";

interface Row {
	name: string;
	kind: string;
	ours: boolean;
	own: boolean;
	figures: (number | string)[];
}

function table(headings: string[], rows: Row[]): HTMLElement {
	const line = ({ name, kind, ours, own, figures }: Row): HTMLElement =>
		el(
			"tr",
			{ className: `${ours ? "ours" : "theirs"} ${own ? "own" : ""}` },
			el("th", { scope: "row", title: kind }, iconElement(kind), el("bdi", {}, name)),
			...figures.map((figure) => el("td", {}, `${figure}`)),
		);
	const head = el("tr", {}, ...["Player", ...headings].map((heading) => el("th", { scope: "col" }, heading)));
	const teams = [true, false].map((ours) => el("tbody", {}, ...rows.filter((row) => row.ours === ours).map(line)));
	return el("table", { className: "players" }, el("thead", {}, head), ...teams);
}

export function standings({ data, forfeited: left }: Result, room: Room): HTMLElement {
	const { seats } = room.match;
	const team = room.seat >= 0 ? room.team : (seats.find(({ bot }) => !bot)?.team ?? 0);
	const rows = seats.map((seat, index): Row => {
		const s = data[index] as Statistics | undefined;
		const figures = s ? [s.kills, s.deaths, s.damage, s.captures, s.shots > 0 ? `${Math.round((100 * s.hits) / s.shots)}%` : "–"] : [];
		const name = seatName(seats, index) + (left.includes(index) ? " (left)" : "");
		return { name, kind: s?.class ?? "", ours: seat.team === team, own: index === room.seat, figures };
	});
	return table(["Kills", "Deaths", "Damage", "Shrines", "Hits"], rows);
}

/** Adds the scoreboard, which shows while it is asked for and while the player waits to return. It returns what updates it. */
export function addScoreboard(hud: HTMLElement, view: Viewpoint): (wanted: boolean) => void {
	const [heading, holder] = [el("h2"), el("div")];
	const board = hud.appendChild(el("div", { className: "scoreboard", hidden: true }, heading, holder));
	let shown = "";
	return (wanted) => {
		const { scene, players } = view;
		const respawnAt = players.find(({ Seat }) => Seat === scene.seat)?.RespawnAt ?? 0;
		board.hidden = !wanted && respawnAt === 0;
		if (board.hidden) return;
		setText(heading, respawnAt > 0 ? `Back in ${Math.max(1, Math.ceil(respawnAt - scene.timeMs / 1000))}` : "");
		const rows = players.map((player): Row => {
			const { Seat, Team, Kills, Deaths } = player;
			const kind = view.classOf(player)?.Name ?? "";
			return { name: view.name(Seat), kind, ours: Team === view.team, own: Seat === view.follows, figures: [Kills, Deaths] };
		});
		if (shown !== JSON.stringify(rows)) holder.replaceChildren(table(["Kills", "Deaths"], rows));
		shown = JSON.stringify(rows);
	};
}
