import { clock, el, setText } from "@skirmish/sdk/shell";
import type { Viewpoint } from "../viewpoint.js";
import { Meter } from "./meter.js";

const maxNews = 5;

/** Adds both teams' points, the time left and who holds the shrines. It returns what updates them. */
export function addScore(hud: HTMLElement, view: Viewpoint): () => void {
	const [ours, theirs] = [new Meter("Blue's points", "ours"), new Meter("Red's points", "theirs")];
	const [time, shrines] = [el("time"), el("div", { className: "shrines" })];
	hud.append(el("div", { className: "score" }, ours.element, el("div", {}, time, shrines), theirs.element));
	return () => {
		const { score, scene, team } = view;
		if (!score) return;
		ours.set(score.Points[team] ?? 0, score.Goal);
		theirs.set(score.Points[1 - team] ?? 0, score.Goal);
		const secondsLeft = Math.ceil(score.EndsAt - scene.timeMs / 1000);
		setText(time, clock(secondsLeft));
		time.classList.toggle("bad", secondsLeft <= 10);
		for (const [i, { Team }] of [...scene.all("Shrine").values()].sort((a, b) => a.Area.Pos.X - b.Area.Pos.X).entries()) {
			const mark = shrines.children[i] ?? shrines.appendChild(el("i"));
			if (mark.className !== sideOf(view, Team)) mark.className = sideOf(view, Team);
		}
	};
}

/** Adds the news of kills and captures. It returns what clears them. */
export function addNews(hud: HTMLElement, view: Viewpoint): () => void {
	const { scene } = view;
	const list = hud.appendChild(el("ol", { className: "news" }));
	const tell = (...parts: (Node | string)[]): void => {
		list.append(el("li", {}, ...parts));
		if (list.childElementCount > maxNews) list.firstElementChild?.remove();
	};
	const player = (seat: number): Node => el("bdi", { className: sideOf(view, scene.match.seats[seat]?.team ?? -1) }, view.name(seat));
	scene.onEvent("Killed", ({ Killer, Victim }) => tell(Killer < 0 ? "A monster" : player(Killer), " felled ", player(Victim)));
	scene.onEvent("Captured", ({ Team }) =>
		tell(el("bdi", { className: sideOf(view, Team) }, Team === view.team ? "Blue" : "Red"), " took a shrine"),
	);
	scene.onEvent("Rallied", ({ Seat }) => tell(player(Seat), " calls for help"));
	return () => list.replaceChildren();
}

function sideOf(view: Viewpoint, team: number): string {
	return team < 0 ? "" : team === view.team ? "ours" : "theirs";
}
