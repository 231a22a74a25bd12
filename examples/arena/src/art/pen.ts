// Colours, and the shapes that all the art is made of. Everything draws in metres.

import { fullTurn, type Vec, vec } from "../geo.js";

export type Context = CanvasRenderingContext2D;

export interface Paint {
	bright: string;
	body: string;
	dark: string;
}

export const friend: Paint = { bright: "#d8f3ff", body: "#45bdff", dark: "#1c62a8" };
export const rival: Paint = { bright: "#ffe1d8", body: "#ff6752", dark: "#a82f2b" };
export const neutral: Paint = { bright: "#fff6dc", body: "#e3d3a4", dark: "#8c8161" };
export const ink = "#08120f";
export const gold = "#ffd75e";
export const healing = "#7dffa8";

export const origin: Vec = vec(0, 0);

export function contextOf(canvas: HTMLCanvasElement): Context {
	const context = canvas.getContext("2d");
	if (!context) throw new Error("this browser cannot draw on a canvas");
	return context;
}

/** Paints a picture once, to be drawn many times. `density` is its pixels to a metre, and `corner` what its top left shows. */
export function sprite(corner: Vec, size: Vec, density: number, paint: (c: Context) => void): HTMLCanvasElement {
	const canvas = document.createElement("canvas");
	[canvas.width, canvas.height] = [Math.ceil(size.X * density), Math.ceil(size.Y * density)];
	const c = contextOf(canvas);
	c.setTransform(density, 0, 0, density, -corner.X * density, -corner.Y * density);
	c.lineCap = c.lineJoin = "round";
	paint(c);
	return canvas;
}

/** Draws around a point, turned and scaled, and leaves the context as it was. */
export function placed(c: Context, at: Vec, angle: number, size: number, draw: () => void): void {
	c.save();
	c.translate(at.X, at.Y);
	c.rotate(angle);
	c.scale(size, size);
	draw();
	c.restore();
}

export function faded(c: Context, alpha: number, draw: () => void): void {
	const before = c.globalAlpha;
	c.globalAlpha *= Math.min(Math.max(alpha, 0), 1);
	draw();
	c.globalAlpha = before;
}

export function oval(c: Context, { X, Y }: Vec, across: number, down: number, colour: string): void {
	c.beginPath();
	c.ellipse(X, Y, Math.max(across, 0), Math.max(down, 0), 0, 0, fullTurn);
	c.fillStyle = colour;
	c.fill();
}

export function disc(c: Context, at: Vec, radius: number, colour: string): void {
	oval(c, at, radius, radius, colour);
}

/** Strokes a share of a circle, clockwise from the top. */
export function ring(c: Context, { X, Y }: Vec, radius: number, width: number, colour: string | CanvasGradient, share = 1): void {
	c.beginPath();
	c.arc(X, Y, Math.max(radius, 0), -fullTurn / 4, fullTurn * (share - 0.25));
	[c.lineWidth, c.strokeStyle] = [width, colour];
	c.stroke();
}

export function dashedRing(c: Context, at: Vec, radius: number, width: number, colour: string, turned = 0): void {
	const dash = (fullTurn * radius) / Math.max(8, Math.round(radius * 6));
	c.setLineDash([0.55 * dash, 0.45 * dash]);
	c.lineDashOffset = -turned;
	ring(c, at, radius, width, colour);
	c.setLineDash([]);
}

export function line(c: Context, from: Vec, to: Vec, width: number, colour: string): void {
	c.beginPath();
	c.moveTo(from.X, from.Y);
	c.lineTo(to.X, to.Y);
	[c.lineWidth, c.strokeStyle] = [width, colour];
	c.stroke();
}

export function polygon(c: Context, points: Vec[], colour: string): void {
	c.beginPath();
	for (const { X, Y } of points) c.lineTo(X, Y);
	c.fillStyle = colour;
	c.fill();
}

const paths = new Map<string, Path2D>();

/** Draws one of the art's SVG paths, with an outline if it is given a width. */
export function shape(c: Context, data: string, fill: string | undefined, width = 0, stroke: string = ink): void {
	const path = paths.get(data) ?? new Path2D(data);
	paths.set(data, path);
	if (width > 0) {
		[c.lineWidth, c.strokeStyle] = [width, stroke];
		c.stroke(path);
	}
	if (!fill) return;
	c.fillStyle = fill;
	c.fill(path);
}

const glows = new Map<string, HTMLCanvasElement>();

/** Adds soft light. The colour has six digits. */
export function glow(c: Context, { X, Y }: Vec, radius: number, colour: string, alpha: number): void {
	const picture =
		glows.get(colour) ??
		sprite(vec(-1, -1), vec(2, 2), 48, (g) => {
			const light = g.createRadialGradient(0, 0, 0, 0, 0, 1);
			for (const [i, opacity] of ["ff", "a0", "48", "14", "00"].entries()) light.addColorStop(i / 4, colour + opacity);
			g.fillStyle = light;
			g.fillRect(-1, -1, 2, 2);
		});
	glows.set(colour, picture);
	faded(c, alpha, () => c.drawImage(picture, X - radius, Y - radius, 2 * radius, 2 * radius));
}

/** Writes outlined text of some height in metres. Fonts are laid out badly at tiny sizes, hence the scaling. */
export function write(c: Context, text: string, at: Vec, height: number, colour: string): void {
	placed(c, at, 0, height / 16, () => {
		[c.font, c.textAlign, c.lineWidth, c.strokeStyle, c.fillStyle] = ["700 16px system-ui, sans-serif", "center", 4, `${ink}cc`, colour];
		c.strokeText(text, 0, 0, 180);
		c.fillText(text, 0, 0, 180);
	});
}

/** A number from 0 to 1 that looks random, and is the same for the same argument. */
export function noise(n: number): number {
	return Math.abs(Math.sin(n * 12.9898) * 43758.5453) % 1;
}
