// What never changes: the glade, its trails, rocks and bushes, and the forest around it.

import { add, ahead, type Circle, dist, fullTurn, mix, type Vec, vec } from "../geo.js";
import type { Ground } from "../types.js";
import { type Context, disc, faded, glow, line, noise, oval, type Paint, polygon, ring, sprite } from "./pen.js";

/** How much forest there is around the map. */
export const margin = 3;
export const forestColour = "#0a1a17";
/** Pixels to a metre. It keeps the picture within what a phone lets a canvas hold. */
const maxDensity = 60;

const leaves = { bush: ["#123d2a", "#1f6238", "#2f8143", "#53a653"], tree: [forestColour, "#0e2720", "#13332a", "#1a4132"] };

/** The ground as pictures, painted for one scale. */
export class Terrain {
	readonly #density: number;
	readonly #floor: HTMLCanvasElement;
	readonly #bushes: HTMLCanvasElement[];

	/** `paints` is by team. */
	constructor(
		private readonly ground: Ground,
		shrines: Circle[],
		paints: Paint[],
		readonly pixelsPerMetre: number,
	) {
		this.#density = Math.min(pixelsPerMetre, maxDensity);
		this.#floor = sprite(vec(-margin, -margin), add(ground.Size, vec(2 * margin, 2 * margin)), this.#density, (c) => {
			paintGrass(c, ground.Size);
			paintTrails(c, ground.Bases, shrines);
			for (const shrine of shrines) paintPaving(c, shrine);
			for (const [team, base] of ground.Bases.entries()) paintBase(c, base, paints[team]);
			for (const bush of ground.Bushes) disc(c, add(bush.Pos, vec(0.15, 0.3)), bush.Radius + 0.1, "#06140f66");
			for (const rock of ground.Rocks) paintRock(c, rock);
			paintForest(c, ground.Size);
		});
		this.#bushes = ground.Bushes.map(({ Pos, Radius }) => {
			const reach = Radius + 0.5;
			return sprite(vec(Pos.X - reach, Pos.Y - reach), vec(2 * reach, 2 * reach), this.#density, (c) => paintBush(c, Pos, Radius));
		});
	}

	drawFloor(c: Context): void {
		this.#draw(c, this.#floor, vec(-margin, -margin));
	}

	/** A bush is thick with mist, unless somebody in it is in sight. */
	drawBushes(c: Context, seen: Vec[], seconds: number): void {
		for (const [i, { Pos, Radius }] of this.ground.Bushes.entries()) {
			const picture = this.#bushes[i];
			const depth = Math.min(1, Math.max(0, ...seen.map((pos) => Radius + 0.6 - dist(pos, Pos))));
			if (picture) faded(c, 1 - 0.72 * depth, () => this.#draw(c, picture, vec(Pos.X - Radius - 0.5, Pos.Y - Radius - 0.5)));
			for (const k of [0, 1])
				glow(c, ahead(Pos, i + 3 * k + seconds * (0.35 - 0.6 * k), Radius / 2.5), Radius, "#c8f5e4", 0.2 * (1 - depth));
		}
	}

	#draw(c: Context, picture: HTMLCanvasElement, corner: Vec): void {
		c.drawImage(picture, corner.X, corner.Y, picture.width / this.#density, picture.height / this.#density);
	}
}

function scatter(size: Vec, count: number, salt: number, paint: (at: Vec, chance: number) => void): void {
	for (let i = salt; i < salt + count; i++) paint(vec(noise(i) * size.X, noise(i + 0.37) * size.Y), noise(i + 0.71));
}

function paintGrass(c: Context, size: Vec): void {
	c.fillStyle = "#28503a";
	c.fillRect(-margin, -margin, size.X + 2 * margin + 1, size.Y + 2 * margin + 1);
	scatter(size, 70, 1, (at, chance) => glow(c, at, 3 + 4 * noise(chance), chance < 0.5 ? "#173a31" : "#477547", 0.5));
	scatter(size, 1100, 100, (at, chance) => {
		for (const lean of [-0.5, 0, 0.5]) {
			const root = add(at, vec(lean / 6, 0));
			line(c, root, ahead(root, lean - fullTurn / 4, 0.14 + 0.16 * noise(chance)), 0.045, chance < 0.5 ? "#1b3d2e99" : "#5a8f5566");
		}
	});
	scatter(size, 90, 2000, (at, chance) => {
		for (let i = 0; i < 3; i++) disc(c, ahead(at, 9 * chance + 2 * i, 0.12 * i + 0.1), 0.055, chance < 0.6 ? "#e8e2b099" : "#d9a0d899");
	});
}

function paintTrails(c: Context, bases: Circle[], shrines: Circle[]): void {
	const trails = bases.flatMap((base) => shrines.map((shrine) => [base.Pos, shrine.Pos] as const));
	const steps = trails.flatMap(([from, to]) =>
		Array.from({ length: Math.ceil(dist(from, to) * 2) }, (_, i) => {
			const share = i / (dist(from, to) * 2);
			return add(mix(from, to, share), vec(0, Math.sin(share * fullTurn) * 1.6));
		}),
	);
	for (const [i, at] of steps.entries()) glow(c, at, 1.7 + 0.6 * noise(i), "#6b6a48", 0.3);
	for (const [i, at] of steps.entries()) {
		const [pebble, size] = [ahead(at, 9 * noise(i + 0.2), noise(i + 0.4)), noise(i + 0.6) ** 4 * 0.24];
		oval(c, add(pebble, vec(0, 0.04)), size, size * 0.7, "#22322866");
		oval(c, pebble, size, size * 0.7, "#8d8d6c99");
	}
}

function paintPaving(c: Context, { Pos, Radius }: Circle): void {
	disc(c, add(Pos, vec(0, 0.12)), Radius + 0.3, "#0b1a1666");
	disc(c, Pos, Radius + 0.15, "#26343a");
	c.lineCap = "butt";
	for (let course = 0; course < 3; course++) {
		const [radius, stones] = [(Radius * (course + 1.3)) / 3.8, 8 + 6 * course];
		for (let i = 0; i < stones; i++) {
			c.beginPath();
			c.arc(Pos.X, Pos.Y, radius, (fullTurn * i) / stones + course, (fullTurn * (i + 1)) / stones + course - 0.07 / radius);
			[c.lineWidth, c.strokeStyle] = [Radius / 3.8 - 0.07, `hsl(200 13% ${29 + 7 * noise(i + 40 * course + Pos.X)}%)`];
			c.stroke();
		}
	}
	c.lineCap = "round";
	disc(c, Pos, (Radius * 0.8) / 3.8 - 0.04, "#54666e");
}

function paintBase(c: Context, base: Circle, paint: Paint | undefined): void {
	paintPaving(c, base);
	if (!paint) return;
	glow(c, base.Pos, base.Radius * 1.6, paint.body, 0.5);
	ring(c, base.Pos, base.Radius, 0.14, paint.body);
	const star = Array.from({ length: 16 }, (_, i) => ahead(base.Pos, (fullTurn * i) / 16, i % 2 ? 0.4 : i % 4 ? 0.8 : 1.4));
	polygon(c, star, `${paint.bright}99`);
}

function paintRock(c: Context, { Pos, Radius }: Circle): void {
	const angles = Array.from({ length: 9 }, (_, i) => (fullTurn * (i + 0.5 * noise(i + Pos.X))) / 9);
	const peak = add(Pos, vec(-0.1 * Radius, -0.25 * Radius));
	const top = (angle: number): Vec => ahead(peak, angle, Radius * (0.5 + 0.18 * noise(angle)));
	const foot = (angle: number): Vec => ahead(Pos, angle, Radius * 1.06);
	oval(c, add(Pos, vec(0.25, 0.35)), Radius * 1.1, Radius * 1.02, "#06140f77");
	polygon(c, angles.map(foot), "#39474f");
	for (const [i, angle] of angles.entries()) {
		const next = angles[(i + 1) % angles.length] ?? 0;
		polygon(c, [foot(angle), foot(next), top(next), top(angle)], `hsl(208 14% ${35 + 13 * Math.cos(angle + 2.5)}%)`);
	}
	polygon(c, angles.map(top), "#8494a0");
	for (let i = 0; i < 5; i++) disc(c, ahead(top(Pos.Y), 2 * i, 0.1 * i), Radius * (0.16 - 0.02 * i), "#5f8f5acc");
}

/** Lays each shade over all the clumps before the next, so that they merge into one crown. */
function paintLeaves(c: Context, clumps: Circle[], shades: string[]): void {
	for (const [layer, shade] of shades.entries()) {
		for (const { Pos, Radius } of clumps) {
			const middle = add(Pos, vec(-0.1 * layer * Radius, -0.14 * layer * Radius));
			const size = Radius * (1 - 0.24 * layer);
			for (let i = 0; i < 6; i++) disc(c, ahead(middle, i * 1.05 + Pos.X + layer, size * 0.55), size * 0.5, shade);
			disc(c, middle, size * 0.5, shade);
		}
	}
}

function paintBush(c: Context, at: Vec, radius: number): void {
	const count = Math.round(radius * radius * 3.5);
	const clumps = Array.from({ length: count }, (_, i) => ({
		Pos: ahead(at, i * 2.4 + at.X, (radius - 0.5) * Math.sqrt(i / (count - 1))),
		Radius: 0.7 + 0.2 * noise(i + at.Y),
	}));
	paintLeaves(c, clumps, leaves.bush);
}

function paintForest(c: Context, size: Vec): void {
	[c.lineWidth, c.lineJoin, c.strokeStyle] = [2 * margin, "miter", forestColour];
	c.strokeRect(-margin, -margin, size.X + 2 * margin, size.Y + 2 * margin);
	const trees: Circle[] = [];
	const plant = (x: number, y: number): number => trees.push({ Pos: vec(x, y), Radius: 1.3 + 0.5 * noise(x + 3 * y) });
	for (let x = -1; x < size.X + 2; x += 2.1) for (const y of [-1.2, size.Y + 1.2]) plant(x, y);
	for (let y = 1; y < size.Y; y += 2.1) for (const x of [-1.2, size.X + 1.2]) plant(x, y);
	for (const { Pos } of trees) glow(c, Pos, 3.6, forestColour, 0.9);
	paintLeaves(c, trees, leaves.tree);
}
