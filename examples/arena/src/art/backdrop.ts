import type { Stage } from "@skirmish/sdk/shell";
import { Camera } from "../camera.js";
import { type Circle, vec } from "../geo.js";
import { drawHero, drawMonster, still } from "./figures.js";
import { contextOf, friend, rival } from "./pen.js";
import { drawShrine } from "./places.js";
import { Terrain } from "./terrain.js";

const circle = (x: number, y: number, Radius: number): Circle => ({ Pos: vec(x, y), Radius });

const shrines = [circle(7, 13, 3), circle(29, 17, 3)] as const;
const glade = {
	Size: vec(36, 30),
	Body: 0.6,
	Sight: 15,
	Bases: [circle(18, 35, 1)],
	Rocks: [circle(11, 20, 1.5), circle(26, 10, 1.75), circle(15, 4, 1.5), circle(22, 26, 1.25)],
	Bushes: [circle(5, 21, 2), circle(31, 9, 2), circle(11, 7, 1.75), circle(25, 23, 1.75), circle(21, 3, 2)],
};

/** A made-up corner of the arena, since the real map comes only with a match. */
export function drawBackdrop(stage: Stage): void {
	const [c, camera] = [contextOf(stage.canvas), new Camera(stage)];
	camera.follow(vec(18, 15), glade, undefined);
	camera.apply(c, vec(0, 0));
	const terrain = new Terrain(glade, [...shrines], [], camera.pixelsPerMetre);
	terrain.drawFloor(c);
	drawShrine(c, { Area: shrines[0], Team: 0, Lean: -1, Contested: false }, friend, friend, 0);
	drawShrine(c, { Area: shrines[1], Team: 1, Lean: 1, Contested: false }, rival, rival, 0);
	for (const [i, kind] of ["knight", "ranger", "mystic"].entries()) {
		drawHero(c, { Pos: vec(9.5 - 2 * i, 14 + 1.6 * (i % 2) + 0.4 * i), Aim: 0.1 }, kind, friend, still);
		drawHero(c, { Pos: vec(26.5 + 2 * i, 16 + 2.4 * (i % 2) - 0.8 * i), Aim: 3.2 }, kind, rival, still);
	}
	drawMonster(c, { Pos: vec(6, 8), Aim: 0.6, Kind: "wolf", Angry: false }, still, 0);
	drawMonster(c, { Pos: vec(30, 22.5), Aim: 3.6, Kind: "wisp", Angry: false }, still, 0);
	terrain.drawBushes(c, [], 0);
}
