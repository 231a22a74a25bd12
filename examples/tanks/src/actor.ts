import { angle } from "@skirmish/sdk";
import type { Point } from "@skirmish/sdk/shell";
import { disc, drawRay, drawTank, glow, type Paint, type Pose, rapidColour, repairColour, ring, toPoint } from "./art.js";
import type { Effects } from "./effects.js";
import { rapidReload, rapidTime, reloadTime, type Tank } from "./world.js";

/** One tank at a moment: between two frames, which may be predicted, and as it is known for sure. */
export interface Moment {
	previous: Tank;
	current: Tank;
	fraction: number;
	confirmed: Tank;
}

/** A tank on the screen. It glides over corrected predictions, and turns what changed into effects. */
export class Actor {
	readonly pose: Pose;
	#last: Pick<Tank, "health" | "reload" | "rapid">;
	#shots: (Flight | undefined)[] = [];
	/** The share of the reload, and of rapid fire, that is left. */
	#reload = 0;
	#rapid = 0;

	constructor(
		{ current, confirmed }: Moment,
		readonly paint: Paint,
		private readonly effects: Effects,
		/** Whether the player drives it. */
		private readonly own: boolean,
	) {
		const aim = angle.radians(current.controls.aim);
		this.pose = { ...toPoint(current.pos), heading: aim, aim, travelled: 0, recoil: 0, flash: 0 };
		this.#last = { health: confirmed.health, reload: current.reload, rapid: confirmed.rapid };
	}

	/** `aim` is the player's own, which shows before any frame has it. */
	advance(moment: Moment, elapsedMs: number, aim: number | undefined): void {
		const { current, fraction } = moment;
		this.#move(moment, elapsedMs);
		this.pose.aim = aim ?? turnToward(this.pose.aim, angle.radians(current.controls.aim), ease(elapsedMs, 45));
		this.pose.recoil *= 1 - ease(elapsedMs, 110);
		this.pose.flash *= 1 - ease(elapsedMs, 90);
		this.#reload = Math.max(0, current.reload - fraction) / (current.rapid > 0 && current.reload <= rapidReload ? rapidReload : reloadTime);
		this.#rapid = current.rapid / rapidTime;
		this.#follow(moment);
		this.#react(moment, elapsedMs);
	}

	draw(c: CanvasRenderingContext2D): void {
		const alive = this.#last.health > 0;
		if (alive && this.own) drawRay(c, this.pose, this.pose.aim, 3.5, 0.04, this.paint.body, "77");
		drawTank(c, this.pose, this.paint, alive);
		if (alive && this.#reload > 0) ring(c, this.pose, 0.68, 0.05, `${this.paint.bright}99`, 1 - this.#reload);
		if (alive && this.#rapid > 0) ring(c, this.pose, 0.78, 0.05, rapidColour, this.#rapid);
	}

	drawShots(c: CanvasRenderingContext2D): void {
		for (const shot of this.#shots) {
			if (!shot) continue;
			drawRay(c, shot, shot.heading + Math.PI, Math.min(1.5, distance(shot, shot.origin)), 0.13, this.paint.body, "cc");
			glow(c, shot, 0.55, this.paint.body, "88");
			disc(c, shot.x, shot.y, 0.095, this.paint.bright);
		}
	}

	#move({ previous, current, fraction }: Moment, elapsedMs: number): void {
		const { pose } = this;
		const target = between(toPoint(previous.pos), toPoint(current.pos), fraction);
		const next = between(pose, target, ease(elapsedMs, this.own ? 20 : 55));
		const travelled = pose.travelled + distance(pose, next);
		if (Math.floor(travelled * 5) > Math.floor(pose.travelled * 5)) this.effects.track(pose, pose.heading);
		Object.assign(pose, next, { travelled });
		const { x, y } = current.controls;
		if (x !== 0 || y !== 0) pose.heading = turnToward(pose.heading, Math.atan2(y, x), ease(elapsedMs, 70));
	}

	#follow({ previous, current, fraction }: Moment): void {
		this.#shots = current.shots.map((shot, i) => {
			const [before, shown] = [previous.shots[i], this.#shots[i]];
			const flew = before !== undefined && before.life > shot.life;
			if (!flew && shot.life === 0) {
				if (shown) this.effects.sparks(shown, this.paint.body, 7, 4, shown.heading + Math.PI, 2.6);
				return undefined;
			}
			const from = toPoint(flew ? before.pos : before?.life === shot.life ? shot.pos : current.pos);
			return {
				...between(from, toPoint(shot.pos), fraction),
				heading: angle.radians(shot.aim),
				origin: shown?.origin ?? toPoint(current.pos),
			};
		});
	}

	/** A shot shows at once, but damage only when it is certain. */
	#react({ current, confirmed }: Moment, elapsedMs: number): void {
		const { pose, effects } = this;
		const [last, { health, rapid }] = [this.#last, confirmed];
		this.#last = { health, rapid, reload: current.reload };
		if (current.reload > last.reload + 2) {
			pose.recoil = 1;
			effects.sparks({ x: pose.x + 0.65 * Math.cos(pose.aim), y: pose.y + 0.65 * Math.sin(pose.aim) }, "#ffe9b0", 5, 5, pose.aim, 0.7);
		}
		if (health < last.health) {
			const force = health === 0 ? 3 : 1;
			pose.flash = 1;
			effects.sparks(pose, "#ffc46b", 16 * force, 4 + 2 * force);
			effects.smoke(pose, 4 * force, 2 * force);
			effects.wave(pose, "#fff1d6", 1.1 * force);
			effects.shake = (this.own ? 0.14 : 0.05) * force;
		}
		if (health > last.health) effects.wave(pose, repairColour, 1.6);
		if (rapid > last.rapid) effects.wave(pose, rapidColour, 1.6);
		if (health <= 2 && Math.random() < elapsedMs / 130) effects.smoke(pose, 1, 2);
	}
}

interface Flight extends Point {
	heading: number;
	origin: Point;
}

/** The share of a gap to close in some time, so that it shrinks alike at any frame rate. */
function ease(elapsedMs: number, lagMs: number): number {
	return 1 - Math.exp(-elapsedMs / lagMs);
}

function between(a: Point, b: Point, share: number): Point {
	return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

function distance(a: Point, b: Point): number {
	return Math.hypot(a.x - b.x, a.y - b.y);
}

function turnToward(from: number, to: number, share: number): number {
	return from + Math.atan2(Math.sin(to - from), Math.cos(to - from)) * share;
}
