// The colour and the picture of each skill, class and kind of loot, as strokes in a square of 24.

import { vec } from "../geo.js";
import { type Context, gold, healing, placed, shape, sprite } from "./pen.js";

export interface Icon {
	colour: string;
	path: string;
}

const arrow: Icon = { colour: "#ffe9a8", path: "M4 20L20 4M13 4h7v7M3 16h5v5" };
const lance: Icon = { colour: "#dfe9f5", path: "M21 3l-2 6-9 8-3-3 8-9zM5 12l7 7M8 16l-5 5" };
const spark: Icon = { colour: "#d9a8ff", path: "M12 2l2.5 7.5L22 12l-7.5 2.5L12 22l-2.5-7.5L2 12l7.5-2.5z" };
const flame = "M12 2c1 5 7 7 7 13a7 7 0 0 1-14 0c0-3 2-4 3-6 0 2 1 3 2 3 0-4 0-7 2-10z";

const icons: Record<string, Icon> = {
	arrow,
	lance,
	spark,
	ranger: arrow,
	knight: lance,
	mystic: spark,
	fire: { colour: "#ff9a3c", path: flame },
	frost: { colour: "#a8ecff", path: "M12 2v20M3.5 7l17 10M3.5 17l17-10M9 3.5l3 3 3-3M9 20.5l3-3 3 3" },
	spring: { colour: healing, path: "M12 2c3 5 7 8 7 13a7 7 0 0 1-14 0c0-5 4-8 7-13zM12 11.5v6M9 14.5h6" },
	vault: { colour: "#c6f08a", path: "M3 20C4 4 16 2 20 17M15 14l5 4 2-6" },
	slam: { colour: "#ffcf7a", path: "M12 2v13M7 10l5 5 5-5M3 21h18M2 14l3 3M22 14l-3 3" },
	blink: { colour: "#c39bff", path: "M3 6l5 6-5 6M10 6l5 6-5 6M17 6l5 6-5 6" },
	rally: { colour: gold, path: "M6 22V3h13l-3 4.5 3 4.5H6" },
	heart: { colour: "#ff7b9c", path: "M12 21C-4 10 6-2 12 7c6-9 16 3 0 14z" },
	fury: { colour: "#ff7a2e", path: flame },
	gem: { colour: gold, path: "M7 4h10l5 6-10 12L2 10z" },
};

/** A skill that the page has never heard of still gets a picture. */
export function iconOf(name: string): Icon {
	return icons[name] ?? spark;
}

/** Draws an icon filled and around the origin, one metre wide. */
export function drawEmblem(c: Context, { path, colour }: Icon): void {
	placed(c, vec(-0.5, -0.5), 0, 1 / 24, () => shape(c, path, colour, 4));
}

export function iconElement(name: string): HTMLCanvasElement {
	const { path, colour } = iconOf(name);
	const canvas = sprite(vec(-1, -1), vec(26, 26), 3, (c) => shape(c, path, undefined, 2, colour));
	canvas.className = "icon";
	return canvas;
}
