import type { View } from "@skirmish/sdk";
import type { Point, Stage } from "@skirmish/sdk/shell";
import { Actor, type Moment } from "./actor.js";
import { drawField, drawPickup, friend, type Paint, rival, toPoint } from "./art.js";
import { Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { both, maxHealth, type Pair, pickups, type World } from "./world.js";

const calm = matchMedia("(prefers-reduced-motion)");

/** Draws the match on the canvas, from one seat's side. */
export class Display {
	camera: Camera = new Camera(0, 0, 0);
	readonly #context: CanvasRenderingContext2D;
	readonly #field = document.createElement("canvas");
	readonly #paints: Pair<Paint>;
	#effects = new Effects();
	#actors: Pair<Actor> | undefined;
	#seconds = 0;

	/** The seat is -1 for somebody who only looks on. */
	constructor(
		private readonly stage: Stage,
		private readonly seat: number,
		private readonly names: Pair<string>,
	) {
		this.#context = contextOf(stage.canvas);
		this.#paints = both((index) => (index === Math.max(seat, 0) ? friend : rival));
	}

	/** Where the player's tank is on the screen. */
	get ownTank(): Point | undefined {
		const actor = this.#actors?.[this.seat];
		return actor && this.camera.toScreen(actor.pose);
	}

	/** Without a time, the view does not follow from the last one, so nothing glides or explodes on the way. */
	draw(view: View<World>, confirmed: World, elapsedMs: number | undefined, aim?: number): void {
		const moments = both((seat): Moment => {
			return {
				previous: view.previous.tanks[seat],
				current: view.current.tanks[seat],
				fraction: view.fraction,
				confirmed: confirmed.tanks[seat],
			};
		});
		if (!this.#actors || elapsedMs === undefined) {
			this.#effects = new Effects();
			this.#actors = both((seat) => new Actor(moments[seat], this.#paints[seat], this.#effects, seat === this.seat));
		}
		const actors = this.#actors;
		this.#seconds += (elapsedMs ?? 0) / 1000;
		this.#effects.advance(elapsedMs ?? 0);
		both((seat) => actors[seat].advance(moments[seat], elapsedMs ?? 0, seat === this.seat ? aim : undefined));

		const c = this.#begin();
		this.#effects.draw(c, "ground");
		const { kind, pos } = confirmed.pickup;
		if (kind !== pickups.none) drawPickup(c, toPoint(pos), kind, this.#seconds, -this.camera.turn);
		// Shots would hang in the air once the match has stopped.
		if (!view.current.ranks() || view.fraction < 1) for (const actor of actors) actor.drawShots(c);
		for (const actor of actors) actor.draw(c);
		this.#effects.draw(c, "air");
		both((seat) => this.#label(actors[seat], this.names[seat], confirmed.tanks[seat].health));
	}

	/** Lays down the field, and leaves the context drawing in tiles. */
	#begin(): CanvasRenderingContext2D {
		const { canvas, width, height, pixelRatio } = this.stage;
		if (this.#field.width !== canvas.width || this.#field.height !== canvas.height || this.camera.screenWidth !== width) {
			this.camera = new Camera(width, height, Math.max(this.seat, 0));
			[this.#field.width, this.#field.height] = [canvas.width, canvas.height];
			const field = contextOf(this.#field);
			this.camera.apply(field, pixelRatio);
			drawField(field, this.#paints);
		}
		const c = this.#context;
		const shake = calm.matches ? 0 : this.#effects.shake * this.camera.scale * pixelRatio;
		const [x, y] = [Math.round(shake * Math.sin(this.#seconds * 90)), Math.round(shake * Math.cos(this.#seconds * 70))];
		c.resetTransform();
		c.clearRect(0, 0, canvas.width, canvas.height);
		c.drawImage(this.#field, x, y);
		this.camera.apply(c, pixelRatio);
		c.setTransform(new DOMMatrix().translate(x, y).multiply(c.getTransform()));
		c.lineCap = "round";
		return c;
	}

	/** Writes a name and health over a tank, upright however the field is turned. */
	#label(actor: Actor, name: string, health: number): void {
		if (name === "" || health === 0) return;
		const [c, { pixelRatio }, { scale }] = [this.#context, this.stage, this.camera];
		const { x, y } = this.camera.toScreen(actor.pose);
		c.setTransform(pixelRatio, 0, 0, pixelRatio, x * pixelRatio, (y - 0.92 * scale) * pixelRatio);
		c.fillStyle = "#04060cbb";
		c.fillRect(-scale / 2 - 1, -1, scale + 2, 6);
		c.fillStyle = actor.paint.body;
		c.fillRect(-scale / 2, 0, (scale * health) / maxHealth, 4);
		c.font = "600 12px system-ui, sans-serif";
		c.textAlign = "center";
		c.fillStyle = actor.paint.bright;
		c.fillText(name, 0, -6, 160);
	}
}

function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
	const context = canvas.getContext("2d");
	if (!context) throw new Error("this browser cannot draw on a canvas");
	return context;
}
