// Heroes and monsters, seen from above. Each is drawn facing right, in hundredths of a metre.

import { add, ahead, fullTurn, type Vec, vec } from "../geo.js";
import type { Hero, Monster } from "../types.js";
import { type Context, disc, faded, glow, gold, ink, origin, oval, type Paint, placed, ring, shape } from "./pen.js";

const hundredth = 0.0125; // a little larger than life, to read at a glance
const outline = 9;
const [steel, wood, skin] = ["#d5dfea", "#b07a42", "#f0c49a"];

/** What a figure does that the node need not know. */
export interface Gesture {
	/** How far it has walked. */
	stride: number;
	/** These fall from 1 to 0 after it attacks, and after it is hit. */
	swing: number;
	flinch: number;
}

export const still: Gesture = { stride: 0, swing: 0, flinch: 0 };

type Outfit = (c: Context, paint: Paint, swing: number) => void;

const outfits: Record<string, Outfit> = {
	ranger(c, paint, swing) {
		placed(c, vec(-12 * swing, 0), 0, 1, () => {
			shape(c, "M40-50Q86 0 40 50", undefined, 15);
			shape(c, "M40-50Q86 0 40 50", undefined, 7, wood);
			shape(c, swing > 0.3 ? "M40-50V50" : "M40-50L20 0 40 50M20 0H84l-9-6v12l9-6", undefined, 3, "#fff6dc");
			disc(c, vec(61, -3), 8, skin);
		});
		disc(c, vec(10, 0), 19, skin);
		shape(c, "M20-16Q0-34-20-15L-42 0-20 15Q0 34 20 16Q8 0 20-16z", "#5fa84a", outline);
		shape(c, "M-38 0H10Q10-9 17-16Q0-29-19-13z", "#86c963");
		shape(c, "M0 14Q-18 36-40 30Q-24 16 0 14z", paint.bright);
	},
	knight(c, paint, swing) {
		placed(c, vec(45 * swing, 0), 0, 1, () => {
			shape(c, "M-30 35H30v8H-30z", wood, outline);
			shape(c, "M20 26L108 35 20 52z", steel, outline);
		});
		shape(c, "M12-62Q58-52 56-2L42-4Q38-38 8-46z", paint.bright, outline);
		for (const side of [-1, 1]) disc(c, vec(-2, 33 * side), 15, "#9aa9ba");
		shape(c, "M-22 0a24 24 0 1 0 48 0a24 24 0 1 0-48 0", steel, outline);
		shape(c, "M13-14Q22 0 13 14", undefined, 6);
		shape(c, "M6 0Q-16-18-46 0Q-16 18 6 0z", paint.body, 4);
	},
	mystic(c, paint, swing) {
		const tip = vec(72 + 22 * swing, 26);
		placed(c, vec(22 * swing, 0), 0, 1, () => shape(c, "M-20 42L68 23l1 7L-19 49z", wood, outline));
		glow(c, tip, 45 + 40 * swing, "#c98bff", 0.9);
		disc(c, tip, 11, "#f6e6ff");
		shape(c, "M-31 0a33 33 0 1 0 66 0a33 33 0 1 0-66 0", "#6a45b8", outline);
		disc(c, vec(2, 0), 21, paint.bright);
		shape(c, "M2-17a17 17 0 0 1 0 34Q-20 16-44-10Q-18-12 2-17z", "#9470e6", 4);
		disc(c, vec(-44, -10), 6, gold);
	},
};

export function drawHero(
	c: Context,
	hero: Pick<Hero, "Pos" | "Aim">,
	kind: string,
	paint: Paint,
	{ stride, swing, flinch }: Gesture,
): void {
	const step = Math.sin(stride * 3.2);
	oval(c, add(hero.Pos, vec(0.08, 0.18)), 0.68, 0.62, "#04100c66");
	ring(c, hero.Pos, 0.8, 0.06, `${paint.body}aa`);
	placed(c, hero.Pos, hero.Aim, hundredth, () => {
		for (const side of [-1, 1]) oval(c, vec(8 + 24 * side * step, 19 * side), 17, 10, "#3a2a20");
		placed(c, origin, 0.14 * step, 1, () => shape(c, "M0-36Q-44-44-64-26Q-52-12-66 0Q-52 12-64 26Q-44 44 0 36z", paint.dark, outline));
		shape(c, "M-24 0C-24-60 24-60 24 0S-24 60-24 0z", paint.body, outline);
		outfits[kind]?.(c, paint, swing);
	});
	if (flinch > 0) glow(c, hero.Pos, 1.1, "#ffffff", flinch);
}

export function drawGrave(c: Context, at: Vec, paint: Paint): void {
	placed(c, at, 0, hundredth, () => {
		oval(c, vec(0, 28), 44, 14, "#04100c66");
		shape(c, "M-26 28V-12a26 26 0 0 1 52 0V28z", "#7d8b96", outline);
		shape(c, "M0-20V14M-12-7H12", undefined, 7, paint.dark);
	});
}

export function drawStun(c: Context, at: Vec, seconds: number): void {
	for (let i = 0; i < 3; i++) {
		const star = ahead(at, 7 * seconds + (fullTurn * i) / 3, 0.55);
		placed(c, star, 0, hundredth, () => shape(c, "M0-16L5-5 16 0 5 5 0 16-5 5-16 0-5-5z", gold, 5));
	}
}

export function drawMonster(c: Context, monster: Pick<Monster, "Pos" | "Aim" | "Kind" | "Angry">, gesture: Gesture, seconds: number): void {
	const eyes = monster.Angry ? "#ff4a3c" : gold;
	oval(c, add(monster.Pos, vec(0.08, 0.2)), 0.62, 0.5, "#04100c55");
	placed(c, monster.Pos, monster.Aim, hundredth, () => {
		if (monster.Kind === "wisp") drawWisp(c, monster.Angry, seconds);
		else drawWolf(c, eyes, gesture, seconds);
	});
	if (gesture.flinch > 0) glow(c, monster.Pos, 1.1, "#ffffff", gesture.flinch);
}

function drawWolf(c: Context, eyes: string, { stride, swing }: Gesture, seconds: number): void {
	c.translate(30 * swing, 0);
	for (const side of [-1, 1])
		for (const end of [-1, 1]) oval(c, vec(24 * end - 8 + 14 * side * end * Math.sin(stride * 4), 24 * side), 13, 7, ink);
	placed(c, vec(-42, 0), 0.4 * Math.sin(5 * seconds), 1, () => shape(c, "M4 0Q-18-18-44 0Q-18 18 4 0z", "#a9adb8", outline));
	shape(c, "M-48 0Q-46-24-12-20L4-30 8-24 24-24V24H8L4 30-12 20Q-46 24-48 0z", "#7b8090", outline);
	shape(c, "M-42 0L-10-9 14 0-10 9z", "#565a69");
	shape(c, "M22-12L14-30 38-19 50-9 70-5V5L50 9 38 19 14 30 22 12z", "#b4b9c5", outline);
	disc(c, vec(69, 0), 6, ink);
	for (const side of [-1, 1]) disc(c, vec(43, 9 * side), 4.5, eyes);
}

function drawWisp(c: Context, angry: boolean, seconds: number): void {
	const colour = angry ? "#ff8ae0" : "#8affea";
	glow(c, origin, 130 + 12 * Math.sin(4 * seconds), colour, 0.7);
	for (let i = 4; i > 0; i--) faded(c, 1 - i / 5.5, () => disc(c, vec(-16 * i, 3 * i * Math.sin(7 * seconds - i)), 31 - 6 * i, colour));
	disc(c, origin, 30, "#f4fffd");
	for (const side of [-1, 1]) oval(c, vec(13, 10 * side), 7, 4.5, "#27505a");
}
