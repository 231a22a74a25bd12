import type { Controls } from "@skirmish/sdk/shell";
import type { Display } from "./display.js";
import { type Input, second } from "./world.js";

/** A stick gives this many directions, so that a trembling thumb does not send an input on every frame. */
const stickDirections = 24;

/** Turns the player's controls into inputs. */
export class Driver {
	/** In radians, once the player has aimed. */
	aim: number | undefined;
	#sent: Input | undefined;
	#quietMs = 0;

	constructor(
		private readonly controls: Controls,
		private readonly display: Display,
	) {}

	/** Returns the input to send, if any. `held` is what the tank obeys now, which a bot may have set. */
	next(held: Input, elapsedMs: number): Input | undefined {
		const wanted = this.#read(held);
		this.#quietMs += elapsedMs;
		// Driving and firing go out at once. The aim changes all the time, so it waits for the next frame.
		const urgent = this.#sent !== undefined && !sameButtons(wanted, this.#sent);
		const due = this.#quietMs >= 1000 / second && !(sameButtons(wanted, held) && wanted.aim === held.aim);
		if (!urgent && !due) return undefined;
		[this.#sent, this.#quietMs] = [wanted, 0];
		return wanted;
	}

	#read(held: Input): Input {
		const { move, aim, pointer, fire } = this.controls;
		const { camera, ownTank } = this.display;
		const moving = move.x !== 0 || move.y !== 0;
		const notch = (2 * Math.PI) / stickDirections;
		const heading = Math.round(camera.heading(move) / notch) * notch;
		if (aim) this.aim = camera.heading(aim);
		else if (pointer && ownTank) this.aim = camera.heading({ x: pointer.x - ownTank.x, y: pointer.y - ownTank.y });
		else if (moving) this.aim = heading;
		const speed = moving ? 127 : 0;
		const steps = this.aim === undefined ? held.aim : Math.round((this.aim / (2 * Math.PI)) * 65536) & 0xffff;
		return { x: Math.round(Math.cos(heading) * speed), y: Math.round(Math.sin(heading) * speed), aim: steps, fire };
	}
}

function sameButtons(a: Input, b: Input): boolean {
	return a.x === b.x && a.y === b.y && a.fire === b.fire;
}
