import type { Point } from "@skirmish/sdk/shell";
import { disc, drawRay, glow, ring } from "./art.js";

/** Several explosions' worth. Beyond it the oldest go. */
const maxParticles = 500;

interface Particle extends Point {
	kind: "spark" | "smoke" | "wave" | "light" | "track";
	heading: number;
	speed: number;
	size: number;
	colour: string;
	lifeMs: number;
	ageMs: number;
}

/** Sparks, smoke, tracks and the shake of the screen. None of it touches the simulation. */
export class Effects {
	/** In tiles. */
	shake = 0;
	#particles: Particle[] = [];

	sparks(at: Point, colour: string, count: number, speed: number, heading = 0, spread: number = 2 * Math.PI): void {
		for (let i = 0; i < count; i++) {
			const way = heading + (Math.random() - 0.5) * spread;
			this.#add("spark", at, colour, 0.06, 250 + 350 * Math.random(), way, speed * (0.3 + Math.random()));
		}
		this.#add("light", at, colour, 0.25 + speed / 10, 160);
	}

	smoke(at: Point, count: number, speed: number): void {
		for (let i = 0; i < count; i++)
			this.#add("smoke", at, "#8b95b0", 0.3, 700 + 700 * Math.random(), 7 * Math.random(), speed * Math.random());
	}

	wave(at: Point, colour: string, size: number): void {
		this.#add("wave", at, colour, size, 450);
	}

	track(at: Point, heading: number): void {
		this.#add("track", at, "#03050a", 0.3, 3500, heading);
	}

	advance(elapsedMs: number): void {
		const drag = Math.exp(-elapsedMs / 220);
		this.shake *= Math.exp(-elapsedMs / 90);
		for (const p of this.#particles) {
			const distance = p.speed * 0.22 * (1 - drag);
			p.x += Math.cos(p.heading) * distance;
			p.y += Math.sin(p.heading) * distance;
			p.speed *= drag;
			p.ageMs += elapsedMs;
		}
		this.#particles = this.#particles.filter((p) => p.ageMs < p.lifeMs).slice(-maxParticles);
	}

	/** Draws what lies on the ground, or what is in the air. */
	draw(c: CanvasRenderingContext2D, layer: "ground" | "air"): void {
		for (const p of this.#particles) {
			if ((p.kind === "track") !== (layer === "ground")) continue;
			const age = p.ageMs / p.lifeMs;
			const [cos, sin] = [Math.cos(p.heading), Math.sin(p.heading)];
			c.globalAlpha = (1 - age) * (p.kind === "smoke" || p.kind === "track" ? 0.35 : 1);
			if (p.kind === "track") for (const side of [-p.size, p.size]) disc(c, p.x - sin * side, p.y + cos * side, 0.07, p.colour);
			else if (p.kind === "smoke") glow(c, p, p.size * (0.8 + 1.6 * age), p.colour, "ff");
			else if (p.kind === "wave") ring(c, p, p.size * Math.sqrt(age), 0.14 * (1 - age), p.colour);
			else if (p.kind === "light") glow(c, p, p.size, p.colour, "aa");
			else drawRay(c, p, p.heading + Math.PI, 0.08 + p.speed / 16, p.size, p.colour, "ff");
		}
		c.globalAlpha = 1;
	}

	#add(kind: Particle["kind"], { x, y }: Point, colour: string, size: number, lifeMs: number, heading = 0, speed = 0): void {
		this.#particles.push({ kind, x, y, colour, size, lifeMs, heading, speed, ageMs: 0 });
	}
}
