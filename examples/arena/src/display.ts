import type { Stage } from "@skirmish/sdk/shell";
import { Animator } from "./animator.js";
import { drawGrave, drawHero, drawMonster, drawStun } from "./art/figures.js";
import { type Context, contextOf, dashedRing, disc, faded, glow, gold, ink, line, neutral, ring, write } from "./art/pen.js";
import { drawLoot, drawShrine, drawZone } from "./art/places.js";
import { forestColour, Terrain } from "./art/terrain.js";
import { Camera } from "./camera.js";
import { add, ahead, type Circle, dist, fullTurn, type Vec, vec } from "./geo.js";
import { type Ground, type Hero, type Monster, shot } from "./types.js";
import type { Viewpoint } from "./viewpoint.js";

const calm = matchMedia("(prefers-reduced-motion)");
/** Over how many metres things fade at the edge of sight, where the node starts and stops sending them. */
const dusk = 2;

/** Draws the match on the canvas. */
export class Display {
	readonly camera: Camera;
	readonly animator: Animator;
	readonly #c: Context;
	#terrain: Terrain | undefined;

	constructor(
		private readonly stage: Stage,
		private readonly view: Viewpoint,
	) {
		this.camera = new Camera(stage);
		this.animator = new Animator(view);
		this.#c = contextOf(stage.canvas);
	}

	/** Without a time, the camera jumps. `preview` is where a skill that is being aimed would land. */
	draw(elapsedMs: number | undefined, preview?: Circle): void {
		const [c, { view, camera }] = [this.#c, this];
		const { scene, ground, hero: followed } = view;
		c.resetTransform();
		c.fillStyle = forestColour;
		c.fillRect(0, 0, this.stage.canvas.width, this.stage.canvas.height);
		if (!ground || document.hidden) return;
		const seconds = scene.timeMs / 1000;
		const shake = calm.matches ? 0 : this.animator.effects.shake;
		camera.follow(followed?.Pos, ground, elapsedMs);
		camera.apply(c, vec(shake * Math.sin(90 * seconds), shake * Math.cos(70 * seconds)));
		const eye = scene.seat >= 0 ? followed?.Pos : undefined;
		const each = <T extends { Pos: Vec }>(things: ReadonlyMap<number, T>, draw: (thing: T, id: number) => void): void => {
			for (const [id, thing] of things) faded(c, eye ? (ground.Sight - dist(eye, thing.Pos)) / (dusk / 2) : 1, () => draw(thing, id));
		};

		const terrain = this.#terrainOf(ground);
		terrain.drawFloor(c);
		for (const shrine of scene.all("Shrine").values())
			drawShrine(c, shrine, view.paint(shrine.Team), view.paint(shrine.Lean > 0 ? 1 : 0), seconds);
		each(scene.all("Zone"), (zone) => drawZone(c, zone, view.paint(zone.Team), seconds));
		each(scene.all("Loot"), (loot) => drawLoot(c, loot, seconds));
		each(scene.all("Hero"), (hero) => hero.State === "dead" && drawGrave(c, hero.Pos, view.paint(hero.Team)));
		if (eye && followed?.State !== "dead" && followed) this.#drawAim(followed, preview);
		each(scene.all("Monster"), (monster) => drawMonster(c, monster, this.animator.motionOf(monster), seconds));
		each(scene.all("Hero"), (hero) => hero.State !== "dead" && this.#drawHero(hero, seconds));
		const seen = [...scene.all("Hero").values(), ...scene.all("Monster").values()].filter(({ Health }) => Health > 0);
		const spots = seen.map(({ Pos }) => Pos);
		terrain.drawBushes(c, spots, seconds);
		each(scene.all("Monster"), (monster) => monster.Health < monster.MaxHealth && this.#drawHealth(monster, neutral.body));
		each(scene.all("Hero"), (hero, id) => hero.State !== "dead" && this.#drawLabel(hero, scene.owner(id)));
		this.animator.effects.draw(c);
		if (followed) this.#drawEdge(followed.Pos, ground.Sight);
	}

	#terrainOf(ground: Ground): Terrain {
		const { view, camera } = this;
		if (this.#terrain?.pixelsPerMetre === camera.pixelsPerMetre) return this.#terrain;
		const shrines = [...view.scene.all("Shrine").values()].map(({ Area }) => Area);
		this.#terrain = new Terrain(ground, shrines, [view.paint(0), view.paint(1)], camera.pixelsPerMetre);
		return this.#terrain;
	}

	#drawAim(hero: Hero, preview: Circle | undefined): void {
		const c = this.#c;
		const range = this.view.classOf(hero)?.Skills[shot].Range ?? 0;
		for (let way = 1.8; way <= range; way += 0.6) disc(c, ahead(hero.Pos, hero.Aim, way), 0.05, "#ffffff44");
		ring(c, hero.Pos, 0.95, 0.07, gold);
		if (!preview) return;
		disc(c, preview.Pos, preview.Radius, "#ffffff22");
		dashedRing(c, preview.Pos, preview.Radius, 0.08, "#ffffffcc");
	}

	#drawHero(hero: Hero, seconds: number): void {
		const [c, { view }] = [this.#c, this];
		if (hero.Furious) glow(c, hero.Pos, 1.8 + 0.2 * Math.sin(12 * seconds), "#ff7a2e", 0.9);
		if (hero.State === "casting") dashedRing(c, hero.Pos, 1.15, 0.09, "#ffffffcc", 6 * seconds);
		faded(c, hero.Hidden ? 0.7 : 1, () =>
			drawHero(c, hero, view.classOf(hero)?.Name ?? "", view.paint(hero.Team), this.animator.motionOf(hero)),
		);
		if (hero.State === "stunned") drawStun(c, hero.Pos, seconds);
	}

	#drawLabel(hero: Hero, seat: number): void {
		const { view, camera } = this;
		const [paint, followed] = [view.paint(hero.Team), seat === view.follows];
		this.#drawHealth(hero, followed ? gold : paint.body);
		const height = Math.max(0.33, 10 / camera.scale);
		if (height < 1) write(this.#c, view.name(seat), add(hero.Pos, vec(0, -1.42)), height, followed ? gold : paint.bright);
		if (followed && hero.Hidden) write(this.#c, "hidden", add(hero.Pos, vec(0, 1.45)), height, "#c8f5e4");
	}

	#drawHealth(figure: Hero | Monster, colour: string): void {
		const start = add(figure.Pos, vec(-0.7, -1.17));
		const bar = (health: number, width: number, fill: string): void =>
			line(this.#c, start, add(start, vec((1.4 * health) / figure.MaxHealth, 0)), width, fill);
		bar(figure.MaxHealth, 0.24, `${ink}dd`);
		bar(this.animator.motionOf(figure).health, 0.14, "#ffffff");
		bar(figure.Health, 0.15, colour);
	}

	/** Darkens what lies beyond a hero's sight. */
	#drawEdge(eye: Vec, sight: number): void {
		const c = this.#c;
		const shade = c.createRadialGradient(eye.X, eye.Y, sight - dusk, eye.X, eye.Y, sight);
		shade.addColorStop(0, "#040a1400");
		shade.addColorStop(1, "#040a14a8");
		c.beginPath();
		c.rect(eye.X - 4 * sight, eye.Y - 4 * sight, 8 * sight, 8 * sight);
		c.arc(eye.X, eye.Y, sight - dusk, 0, fullTurn);
		c.fillStyle = shade;
		c.fill("evenodd");
		ring(c, eye, sight, 0.04, "#bfe3ff33");
	}
}
