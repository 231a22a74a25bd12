// How things look. Every function draws in tiles.

import { num, type Vec } from "@skirmish/sdk";
import type { Point } from "@skirmish/sdk/shell";
import { depots, height, isWall, starts, width } from "./field.js";
import { pickups } from "./world.js";

type Context = CanvasRenderingContext2D;

export interface Paint {
	bright: string;
	body: string;
	dark: string;
}

export const friend: Paint = { bright: "#c9fff6", body: "#3fd8c2", dark: "#1b7f77" };
export const rival: Paint = { bright: "#ffe6d2", body: "#ff8a4c", dark: "#a84a22" };
export const repairColour = "#7dff8f";
export const rapidColour = "#ffd94a";
const wreck: Paint = { bright: "#4a5164", body: "#343a4a", dark: "#222734" };
const fullTurn = 2 * Math.PI;

export function toPoint({ x, y }: Vec): Point {
	return { x: num.toFloat(x), y: num.toFloat(y) };
}

export function disc(c: Context, x: number, y: number, radius: number, colour: string | CanvasGradient): void {
	c.beginPath();
	c.arc(x, y, radius, 0, fullTurn);
	c.fillStyle = colour;
	c.fill();
}

/** Strokes a share of a circle, clockwise from the top. */
export function ring(c: Context, { x, y }: Point, radius: number, thickness: number, colour: string, share = 1): void {
	c.beginPath();
	c.arc(x, y, radius, -fullTurn / 4, fullTurn * (share - 0.25));
	c.lineWidth = thickness;
	c.strokeStyle = colour;
	c.stroke();
}

export function glow(c: Context, { x, y }: Point, radius: number, colour: string, alpha = "66"): void {
	const light = c.createRadialGradient(x, y, 0, x, y, radius);
	light.addColorStop(0, colour + alpha);
	light.addColorStop(1, `${colour}00`);
	disc(c, x, y, radius, light);
}

function box(c: Context, x: number, y: number, w: number, h: number, corner: number, colour: string): void {
	c.beginPath();
	c.roundRect(x, y, w, h, corner);
	c.fillStyle = colour;
	c.fill();
}

/** The floor and the walls, which are drawn once. `paints` is by seat. */
export function drawField(c: Context, paints: readonly [Paint, Paint]): void {
	const tiles = Array.from({ length: width * height }, (_, i) => ({ x: i % width, y: Math.floor(i / width) }));
	c.beginPath();
	c.roundRect(0, 0, width, height, 0.5);
	c.clip();
	box(c, 0, 0, width, height, 0, "#0f1626");
	for (const { x, y } of tiles) box(c, x + 0.02, y + 0.02, 0.96, 0.96, 0.06, (x + y) % 2 ? "#151e33" : "#172138");
	glow(c, { x: width / 2, y: height / 2 }, 9, "#5878d8", "26");
	for (const seat of [0, 1] as const) {
		glow(c, toPoint(starts[seat]), 4.5, paints[seat].body, "2a");
		ring(c, toPoint(starts[seat]), 0.85, 0.05, `${paints[seat].body}44`);
	}
	c.setLineDash([0.16, 0.12]);
	for (const depot of depots) ring(c, toPoint(depot), 0.4, 0.04, "#8fa5e055");
	c.setLineDash([]);

	const walls = tiles.filter(({ x, y }) => isWall(x, y));
	/** Fills the walls as one shape, whose outer corners are round. */
	const layer = (inset: number, shift: number, colour: string): void => {
		c.beginPath();
		for (const { x, y } of walls) {
			const [left, up, right, down] = [isWall(x - 1, y), isWall(x, y - 1), isWall(x + 1, y), isWall(x, y + 1)];
			const corners = [left || up, up || right, right || down, down || left].map((joined) => (joined ? 0 : 0.2 - inset));
			const edge = (joined: boolean): number => (joined ? -0.005 : inset);
			c.roundRect(x + edge(left) + shift / 2, y + edge(up) + shift, 1 - edge(left) - edge(right), 1 - edge(up) - edge(down), corners);
		}
		c.fillStyle = colour;
		c.fill();
	};
	layer(0, 0.26, "#04060c44");
	layer(0, 0.13, "#04060c66");
	layer(0, 0, "#52649a");
	layer(0.045, 0, "#2b375a");
	for (const { x, y } of walls) box(c, x + 0.2, y + 0.2, 0.6, 0.6, 0.08, "#313f66");
}

export interface Pose extends Point {
	/** Of the hull and of the turret, in radians. */
	heading: number;
	aim: number;
	/** How far it has driven, which turns its tracks. */
	travelled: number;
	/** From 1, just after a shot or a hit, down to 0. */
	recoil: number;
	flash: number;
}

export function drawTank(c: Context, pose: Pose, livery: Paint, alive: boolean): void {
	const paint = !alive ? wreck : pose.flash > 0.4 ? { bright: "#fff", body: "#fff", dark: "#dfe6f5" } : livery;
	if (alive) glow(c, pose, 1.2, livery.body, "38");
	c.save();
	c.translate(pose.x, pose.y);
	disc(c, 0.04, 0.08, 0.48, "#04060c66");
	c.rotate(pose.heading);
	for (const y of [-0.4, 0.2]) {
		box(c, -0.44, y, 0.88, 0.2, 0.07, "#080b13");
		c.fillStyle = "#4b5878";
		for (let x = -0.41 + ((0.14 - (pose.travelled % 0.14)) % 0.14); x < 0.37; x += 0.14) c.fillRect(x, y + 0.025, 0.05, 0.15);
	}
	box(c, -0.38, -0.27, 0.76, 0.54, 0.1, paint.dark);
	box(c, 0.27, -0.2, 0.07, 0.4, 0.03, paint.body);
	c.rotate(pose.aim - pose.heading);
	c.translate(-0.05 * pose.recoil, 0);
	box(c, 0, -0.075, 0.6 - 0.14 * pose.recoil, 0.15, 0.02, "#080b13");
	box(c, 0, -0.055, 0.58 - 0.14 * pose.recoil, 0.11, 0.02, paint.body);
	box(c, 0.52 - 0.14 * pose.recoil, -0.08, 0.12, 0.16, 0.03, paint.bright);
	disc(c, 0, 0, 0.245, "#080b1388");
	disc(c, 0, 0, 0.215, paint.body);
	disc(c, -0.04, 0, 0.09, paint.dark);
	c.restore();
}

/** A ray from a point, fading along its length: a shot's trail, or the line of aim. */
export function drawRay(c: Context, from: Point, radians: number, length: number, thickness: number, colour: string, alpha: string): void {
	const [x, y] = [from.x + Math.cos(radians) * length, from.y + Math.sin(radians) * length];
	const fade = c.createLinearGradient(from.x, from.y, x, y);
	fade.addColorStop(0, colour + alpha);
	fade.addColorStop(1, `${colour}00`);
	c.beginPath();
	c.moveTo(from.x, from.y);
	c.lineTo(x, y);
	c.lineWidth = thickness;
	c.strokeStyle = fade;
	c.stroke();
}

/** `upright` is the turn that undoes the camera's. */
export function drawPickup(c: Context, at: Point, kind: number, seconds: number, upright: number): void {
	const colour = kind === pickups.repair ? repairColour : rapidColour;
	const pulse = 1 + 0.07 * Math.sin(seconds * 5);
	glow(c, at, 1.1 * pulse, colour);
	c.save();
	c.translate(at.x, at.y);
	c.rotate(upright);
	c.scale(pulse, pulse);
	box(c, -0.3, -0.3, 0.6, 0.6, 0.15, colour);
	c.fillStyle = "#0c1220";
	c.scale(0.01, 0.01);
	c.fill(new Path2D(kind === pickups.repair ? "M-6-19H6v13h13V6H6v13H-6V6h-13V-6h13z" : "M6-22L-14 4h11l-3 18L14-4H3z"));
	c.restore();
}
