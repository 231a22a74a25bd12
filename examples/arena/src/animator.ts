import { type Cancel, Effects } from "./art/effects.js";
import type { Gesture } from "./art/figures.js";
import { iconOf } from "./art/icons.js";
import { gold, healing } from "./art/pen.js";
import { ahead, bearing, dist, ray, type Vec } from "./geo.js";
import { type Arena, field, type Hero, leap, type Monster, type Slot, shot } from "./types.js";
import type { Viewpoint } from "./viewpoint.js";

const gestureMs = 200;
const lootWords = { heart: "Healed", fury: "Fury!", gem: "Gem!" };

interface Motion extends Gesture {
	at: Vec;
	/** Follows the health down slowly, to show what a blow took. */
	health: number;
}

/** Turns the match's events into effects and gestures. The player's own casts begin here before the node has heard of them. */
export class Animator {
	readonly effects: Effects = new Effects();
	readonly #motions = new WeakMap<Hero | Monster, Motion>();

	constructor(private readonly view: Viewpoint) {
		const { scene } = view;
		scene.onEvent("Started", ({ Hero, Slot, Target }) => {
			const hero = scene.all("Hero").get(Hero);
			if (hero && Slot !== shot && !this.#isOwn(Hero)) this.begin(hero, Slot, Target, 0);
		});
		scene.onEvent("Landed", (landed) => this.#landed(landed));
		scene.onEvent("Hit", (hit) => this.#hit(hit));
		scene.onEvent("Captured", ({ Shrine, Team }) => {
			const area = scene.all("Shrine").get(Shrine)?.Area;
			if (!area) return;
			this.effects.wave(area.Pos, view.paint(Team).body, 2 * area.Radius);
			this.effects.sparks(area.Pos, view.paint(Team).bright, 24, area.Radius);
		});
		scene.onEvent("Looted", ({ Hero, Kind }) => {
			const hero = scene.all("Hero").get(Hero);
			if (hero) this.effects.text(hero.Pos, lootWords[Kind], iconOf(Kind).colour, 0.55);
		});
		scene.onEvent("Rallied", ({ Seat, Target }) => {
			if (Seat !== scene.seat && scene.match.seats[Seat]?.team === view.team) this.effects.flag(Target);
		});
	}

	motionOf(figure: Hero | Monster): Motion {
		const motion = this.#motions.get(figure) ?? { at: { ...figure.Pos }, health: figure.Health, stride: 0, swing: 0, flinch: 0 };
		this.#motions.set(figure, motion);
		return motion;
	}

	/** Without a time, the scene does not follow from the last one. */
	advance(elapsedMs: number | undefined): void {
		if (elapsedMs === undefined) this.effects.clear();
		const passedMs = elapsedMs ?? 1000;
		this.effects.advance(passedMs);
		for (const figure of [...this.view.scene.all("Hero").values(), ...this.view.scene.all("Monster").values()]) {
			const motion = this.motionOf(figure);
			motion.stride += dist(motion.at, figure.Pos);
			motion.at = { ...figure.Pos };
			motion.swing = Math.max(0, motion.swing - passedMs / gestureMs);
			motion.flinch = Math.max(0, motion.flinch - passedMs / gestureMs);
			motion.health = Math.max(figure.Health, motion.health - (figure.MaxHealth * passedMs) / 1500);
		}
	}

	/** Starts a skill's animation, which lasts until the node's word that it landed is due. */
	begin(hero: Hero, slot: Slot, target: Vec, lagMs: number): Cancel {
		const skill = this.view.classOf(hero)?.Skills[slot];
		const { ground } = this.view;
		if (!skill || !ground) return () => {};
		const { body } = this.view.paint(hero.Team);
		this.motionOf(hero).swing = 1;
		if (slot !== shot)
			return this.effects.windup(hero.Pos, target, skill.Name, skill.Radius || ground.Body, body, 1000 * skill.Windup + lagMs);
		const angle = bearing(hero.Pos, target);
		const obstacles = [...ground.Rocks, ...this.view.enemiesOf(hero.Team).map(({ Pos }) => ({ Pos, Radius: ground.Body }))];
		const reach = Math.min(skill.Range, ...obstacles.map((obstacle) => ray(obstacle, hero.Pos, angle)));
		return this.effects.shot(hero.Pos, ahead(hero.Pos, angle, reach), skill.Name, body);
	}

	#isOwn(id: number): boolean {
		const { scene } = this.view;
		return scene.seat >= 0 && scene.owner(id) === scene.seat;
	}

	#landed({ Hero, Slot, From, To }: Arena["events"]["Landed"]): void {
		const hero = this.view.scene.all("Hero").get(Hero); // it may be out of sight
		const { Name, Radius } = (hero && this.view.classOf(hero)?.Skills[Slot]) ?? { Name: "arrow", Radius: 1 };
		const { colour } = iconOf(Name);
		if (Slot === shot && !this.#isOwn(Hero)) {
			this.effects.shot(From, To, Name, this.view.paint(hero?.Team).body);
			if (hero) this.motionOf(hero).swing = 1;
		}
		if (Slot === leap) this.effects.streak(From, To, colour);
		if (Slot !== shot) this.effects.wave(To, colour, Radius + 1);
		if (Slot === field || (Slot === leap && Radius > 0)) this.effects.sparks(To, colour, 16, Radius);
	}

	#hit({ Target, By, Pos, Damage, Fatal }: Arena["events"]["Hit"]): void {
		const { scene, hero: followed } = this.view;
		const hero = scene.all("Hero").get(Target);
		const [target, biter] = [hero ?? scene.all("Monster").get(Target), scene.all("Monster").get(By)];
		const at = target?.Pos ?? Pos;
		const [taken, dealt] = [followed && hero === followed, followed && scene.all("Hero").get(By) === followed];
		if (Damage < 0) {
			if (taken || dealt) this.effects.text(at, `+${-Damage}`, healing, 0.45);
			return;
		}
		if (target) this.motionOf(target).flinch = 1;
		if (biter) this.motionOf(biter).swing = 1;
		if (biter?.Kind === "wisp") this.effects.shot(biter.Pos, at, "spark", "#ff8ae0");
		this.effects.sparks(at, this.view.paint(hero?.Team).bright, Fatal ? 22 : 5, Fatal ? 2.6 : 1);
		if (Fatal) this.effects.wave(at, this.view.paint(hero?.Team).body, 3);
		if (Damage > 0) this.effects.text(at, `${Damage}`, taken ? "#ff8d7d" : dealt ? gold : "#ffffff", taken || dealt ? 0.6 : 0.38);
		if (taken) this.effects.shake = Fatal ? 0.3 : Math.min(0.15, Damage / 200);
	}
}
