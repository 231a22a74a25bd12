import { add, ahead, bearing, dist, fullTurn, mix, type Vec, vec } from "../geo.js";
import { drawEmblem, iconOf } from "./icons.js";
import { type Context, dashedRing, disc, faded, glow, gold, line, placed, ring, shape, write } from "./pen.js";

/** More than a fight of ten makes. Beyond it the oldest go. */
const maxEffects = 300;

interface Effect {
	lifeMs: number;
	ageMs: number;
	/** The age runs from 0 to 1. */
	draw(c: Context, age: number): void;
}

/** Takes an effect back. */
export type Cancel = () => void;

const easeOut = (age: number): number => 1 - (1 - age) ** 3;

/** Short animations. None of them touches the match, and each copies its points, since an entity's own move on. */
export class Effects {
	/** In metres. */
	shake = 0;
	#effects: Effect[] = [];

	advance(elapsedMs: number): void {
		this.shake *= Math.exp(-elapsedMs / 90);
		this.#effects = this.#effects.filter((effect) => effect.ageMs + elapsedMs < effect.lifeMs).slice(-maxEffects);
		for (const effect of this.#effects) effect.ageMs += elapsedMs;
	}

	clear(): void {
		[this.#effects, this.shake] = [[], 0];
	}

	draw(c: Context): void {
		for (const effect of this.#effects) effect.draw(c, effect.ageMs / effect.lifeMs);
	}

	sparks({ ...at }: Vec, colour: string, count: number, reach: number): void {
		const sparks = Array.from({ length: count }, () => [fullTurn * Math.random(), reach * (0.4 + 0.6 * Math.random())] as const);
		this.#add(300 + 80 * reach, (c, age) => {
			glow(c, at, reach, colour, 0.7 * (1 - age) ** 2);
			for (const [angle, way] of sparks) {
				line(c, ahead(at, angle, way * easeOut(age * 0.7)), ahead(at, angle, way * easeOut(age)), 0.11 * (1 - age), colour);
			}
		});
	}

	wave({ ...at }: Vec, colour: string, radius: number): void {
		this.#add(500, (c, age) => faded(c, 1 - age, () => ring(c, at, radius * easeOut(age), 0.3 * (1 - age), colour)));
	}

	/** Floats up from a point. */
	text(at: Vec, text: string, colour: string, height: number): void {
		const [start, drift] = [add(at, vec(0, -0.5)), 1.6 * (Math.random() - 0.5)];
		this.#add(800, (c, age) => {
			const pos = add(start, vec(drift * easeOut(age), -1.7 * easeOut(age)));
			faded(c, 3 * (1 - age), () => write(c, text, pos, height * (1 + 0.5 * (1 - age) ** 6), colour));
		});
	}

	/** A shot has hit or missed already, so its missile is quick and its trail lingers. */
	shot({ ...from }: Vec, { ...to }: Vec, skill: string, trail: string): Cancel {
		const { colour } = iconOf(skill);
		return this.#add(320, (c, age) => {
			const flown = Math.min(1, (age * 30) / Math.max(dist(from, to), 4));
			const [tail, head] = [mix(from, to, Math.min(flown, age * age + 0.1)), mix(from, to, flown)];
			faded(c, 1 - age, () => {
				line(c, tail, head, skill === "lance" ? 0.45 : 0.24, `${trail}77`);
				line(c, tail, head, 0.07, colour);
			});
			glow(c, head, 0.8, colour, 1 - age);
			if (flown === 1) return;
			if (skill === "spark") disc(c, head, 0.17, "#ffffff");
			else placed(c, head, bearing(from, to), 0.01, () => shape(c, "M20 0L-20-14-12-3H-70V3H-12L-20 14z", "#ffffff"));
		});
	}

	/** Marks where a skill will land, and throws it there. */
	windup({ ...from }: Vec, { ...to }: Vec, skill: string, radius: number, edge: string, lifeMs: number): Cancel {
		const { colour } = iconOf(skill);
		return this.#add(lifeMs, (c, age) => {
			disc(c, to, radius * age, `${colour}33`);
			dashedRing(c, to, radius, 0.08, edge, age);
			const missile = add(mix(from, to, age), vec(0, -6 * age * (1 - age)));
			glow(c, missile, 0.9, colour, 0.9);
			disc(c, missile, 0.18, "#ffffff");
		});
	}

	streak({ ...from }: Vec, { ...to }: Vec, colour: string): void {
		this.#add(400, (c, age) => {
			for (let i = 1; i <= 8; i++) glow(c, mix(from, to, i / 8), 0.5 + i / 14, colour, (i / 8 - age) * 0.8);
			faded(c, 1 - age, () => line(c, mix(from, to, age), to, 0.12, colour));
		});
	}

	flag({ ...at }: Vec): Cancel {
		return this.#add(3000, (c, age) => {
			const pulse = (age * 4) % 1;
			faded(c, 1 - pulse, () => ring(c, at, 2 * pulse, 0.1, gold));
			faded(c, 6 * (1 - age), () => placed(c, add(at, vec(0.35, -0.6)), 0, 1.4, () => drawEmblem(c, iconOf("rally"))));
		});
	}

	#add(lifeMs: number, draw: Effect["draw"]): Cancel {
		const effect = { lifeMs, ageMs: 0, draw };
		this.#effects.push(effect);
		return () => {
			this.#effects = this.#effects.filter((other) => other !== effect);
		};
	}
}
