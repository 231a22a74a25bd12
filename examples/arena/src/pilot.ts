import { hasCode, type Room, SkirmishError, type StateSession } from "@skirmish/sdk";
import type { Point, Stage } from "@skirmish/sdk/shell";
import type { Cancel } from "./art/effects.js";
import type { Display } from "./display.js";
import { add, ahead, bearing, type Circle, dist, length, limit, scale, sub, type Vec, vec } from "./geo.js";
import { move } from "./move.js";
import { type Arena, field, type Hero, leap, type Skill, type Slot, shot } from "./types.js";
import type { Viewpoint } from "./viewpoint.js";

const keys = { [field]: ["KeyQ", "Mouse1"], [leap]: ["KeyE", "ShiftLeft"] };

const toVec = ({ x, y }: Point): Vec => vec(x, y);

/** Plays the seat: it steers by the controls, predicts the hero, and starts each skill before the node has agreed. */
export class Pilot {
	/** A skill that is being aimed from its button, and how far the thumb has tilted. */
	aiming: { slot: Slot; tilt: Vec } | undefined;
	#aim: number;
	/** The times that the node will set, if it accepts the casts that are on their way. */
	readonly #readyAt: [number, number, number] = [0, 0, 0];
	#busyUntil = 0;
	#resumes = 0;
	#rallying = false;

	constructor(
		private readonly room: Room,
		private readonly session: StateSession<Arena>,
		private readonly stage: Stage,
		private readonly view: Viewpoint,
		private readonly display: Display,
	) {
		this.#aim = room.team * Math.PI;
		session.predict("Hero", (hero, input) => {
			if (view.ground) move(hero, input, view.ground, 1 / room.match.frameRate);
		});
	}

	/** Where the skill that is being aimed would land. */
	get preview(): Circle | undefined {
		const [{ hero }, skill] = [this.view, this.aiming && this.skill(this.aiming.slot)];
		return (
			hero && skill && this.aiming && { Pos: this.#target(hero, this.aiming.slot, skill, this.aiming.tilt), Radius: skill.Radius || 0.6 }
		);
	}

	skill(slot: Slot): Skill | undefined {
		const { hero } = this.view;
		return hero && this.view.classOf(hero)?.Skills[slot];
	}

	/** The seconds until a skill has cooled down. */
	wait(slot: Slot): number {
		return Math.max(0, Math.max(this.#readyAt[slot], this.view.hero?.ReadyAt[slot] ?? 0) - this.#arrival);
	}

	/** Reads the controls. Call it before the session's update. */
	steer(): void {
		const [{ controls }, { hero }] = [this.stage, this.view];
		if (!hero || this.display.camera.scale === 0) return;
		if (this.room.resumes !== this.#resumes) {
			[this.#resumes, this.#busyUntil] = [this.room.resumes, 0]; // the node's clock may have gone back
			this.#readyAt.fill(0);
		}
		const walk = toVec(controls.move);
		const mark = controls.aim
			? add(hero.Pos, toVec(controls.aim))
			: (this.#pointer ?? (controls.fire ? this.#nearestEnemy(hero, 12) : undefined));
		if (mark || length(walk) > 0) this.#aim = bearing(hero.Pos, mark ?? add(hero.Pos, walk));
		this.session.steer({ Move: walk, Aim: this.#aim });

		for (const slot of [leap, field]) if (keys[slot].some((key) => controls.pressed(key))) this.cast(slot);
		if (controls.fire) this.cast(shot);
		if (controls.pressed("KeyR") && !this.#rallying) this.rally(this.#pointer);
		this.#rallying = controls.pressed("KeyR");
	}

	/** Uses a skill if it can be. With a tilt it was aimed from its button, and a tilt of nothing picks the target. */
	cast(slot: Slot, tilt?: Vec): void {
		const [{ hero }, skill] = [this.view, this.skill(slot)];
		if (!hero || !skill || this.room.pause || hero.State !== "ready" || this.wait(slot) > 0 || this.#arrival < this.#busyUntil) return;
		if (hero.Energy < skill.Cost) {
			if (slot !== shot) this.stage.announce("Not enough energy");
			return;
		}
		const target = this.#target(hero, slot, skill, tilt);
		const cancel = this.display.animator.begin(hero, slot, target, this.session.nowMs - this.session.timeMs + this.room.roundTripMs / 2);
		this.#readyAt[slot] = this.#arrival + skill.Cooldown;
		this.#busyUntil = this.#arrival + skill.Windup;
		this.#unless(this.session.command("Cast", { Slot: slot, Target: target }), slot === shot, () => {
			cancel();
			this.#readyAt[slot] = this.#busyUntil = 0;
		});
	}

	/** Calls the team to a spot, or to the hero. */
	rally(target: Vec | undefined = this.view.hero?.Pos): void {
		if (target) this.#unless(this.session.command("Rally", { Target: target }), false, this.display.animator.effects.flag(target));
	}

	/** Takes back what was shown early, if the node does not carry the command out. */
	#unless(answer: Promise<void>, quietly: boolean, undo: Cancel): void {
		answer.catch((error: unknown) => {
			undo();
			if (!(error instanceof SkirmishError)) throw error;
			if (hasCode(error, "rejected") && !quietly) this.stage.announce(error.detail.charAt(0).toUpperCase() + error.detail.slice(1));
		});
	}

	/** What the node's clock will read when a command that is sent now reaches it, in seconds. */
	get #arrival(): number {
		return (this.session.nowMs + this.room.roundTripMs / 2) / 1000;
	}

	get #pointer(): Vec | undefined {
		const { pointer } = this.stage.controls;
		return pointer && this.display.camera.toMap(pointer);
	}

	#target(hero: Hero, slot: Slot, { Range }: Skill, tilt: Vec | undefined): Vec {
		const straight = ahead(hero.Pos, this.#aim, Range);
		if (tilt && length(tilt) > 0) return add(hero.Pos, scale(limit(tilt, 1), Range));
		if (!tilt && slot === shot) return straight;
		const walk = toVec(this.stage.controls.move);
		const likely =
			slot === leap ? length(walk) > 0 && add(hero.Pos, scale(walk, Range / length(walk))) : this.#nearestEnemy(hero, Range + 2);
		const wanted = (tilt ? undefined : this.#pointer) ?? (likely || straight);
		return add(hero.Pos, limit(sub(wanted, hero.Pos), Range));
	}

	#nearestEnemy({ Team, Pos }: Hero, within: number): Vec | undefined {
		const spots = this.view.enemiesOf(Team).map((enemy) => enemy.Pos);
		return spots.filter((spot) => dist(spot, Pos) < within).sort((a, b) => dist(a, Pos) - dist(b, Pos))[0];
	}
}
