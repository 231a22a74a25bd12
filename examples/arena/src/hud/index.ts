import { el, type Stage } from "@skirmish/sdk/shell";
import type { Camera } from "../camera.js";
import type { Pilot } from "../pilot.js";
import type { Viewpoint } from "../viewpoint.js";
import { addMinimap } from "./minimap.js";
import { addNews, addScore } from "./score.js";
import { addSkills } from "./skills.js";
import { addScoreboard } from "./tables.js";

/** Lays everything over the canvas, for a player or, without a pilot, for somebody who looks on. It returns what updates it. */
export function addHud(stage: Stage, view: Viewpoint, camera: Camera, pilot?: Pilot): (sought: boolean) => void {
	const hud = stage.hud.appendChild(el("div", { className: "hud" }));
	const parts = [addScore(hud, view), addMinimap(hud, view, camera, (spot) => pilot?.rally(spot))];
	const [clearNews, showScoreboard] = [addNews(hud, view), addScoreboard(hud, view)];
	if (pilot) parts.push(addSkills(hud, view, pilot));
	else hud.append(followChoice(view));
	return (sought) => {
		if (sought) clearNews();
		for (const update of parts) update();
		showScoreboard(stage.controls.pressed("KeyF"));
	};
}

function followChoice(view: Viewpoint): HTMLElement {
	const options = [-1, ...view.scene.match.seats.keys()].map((seat) =>
		el("option", { value: `${seat}`, selected: seat === view.follows }, seat < 0 ? "Whole map" : view.name(seat)),
	);
	const choice = el("select", { className: "follow", ariaLabel: "Follow" }, ...options);
	choice.onchange = () => {
		view.follows = Number(choice.value);
	};
	return choice;
}
