import type { Mirror } from "./mirror.js";
import { pack } from "./pack.js";
import type { Pose } from "./scene.js";
import type { Layout, Row, Struct } from "./schema.js";
import { ownerOf } from "./timeline.js";
import { type Blend, exactly, locate, unpack } from "./unpack.js";

/** The time in which a wrong guess shrinks to about a third: too quick to feel, too slow to pop. */
const fadeMs = 80;

export type Step = (avatar: Struct, input: Struct) => void;

/** The inputs that the node has not confirmed: those sent, and the controls for as much as has passed of this tick. */
export interface Ahead {
	sent: readonly Row[];
	controls: Row | undefined;
	fraction: number;
}

/** Runs the player's own entity ahead of the node. */
export class Prediction {
	readonly steps: Map<Layout, Step> = new Map();
	avatar = 0;
	/** The avatar after all but the unconfirmed inputs, if it is the seat's own. */
	#confirmed: { layout: Layout; row: Row } | undefined;
	/** Added to the predicted position, so that a correction does not show as a jump. */
	#miss: number[] = [];

	constructor(
		private readonly input: Layout,
		private readonly seat: number,
		private readonly ahead: () => Ahead,
	) {}

	get pose(): Pose | undefined {
		const blend = this.#predict();
		return blend && this.#confirmed && { id: this.avatar, row: this.#confirmed.row, blend: { ...blend, shift: this.#miss } };
	}

	/** Starts again from the mirror's latest tick. */
	rebase(mirror: Mirror): void {
		this.avatar = mirror.latest.avatar;
		const entity = mirror.entities.get(this.avatar);
		this.#confirmed = entity?.latest && ownerOf(entity.latest) === this.seat ? { layout: entity.layout, row: entity.latest } : undefined;
	}

	/** Drops all that it rests on. */
	forget(): void {
		[this.#confirmed, this.#miss] = [undefined, []];
	}

	/** Makes a change to what the prediction rests on, and hides the jump, unless the node meant one. */
	correct(change: () => void): void {
		const before = this.pose;
		change();
		const after = this.pose;
		const layout = this.#confirmed?.layout;
		if (!before || !after || !layout || before.id !== after.id || before.row[0] !== after.row[0]) {
			this.#miss = [];
			return;
		}
		const was = locate(layout, before.blend);
		this.#miss = locate(layout, after.blend).map((is, axis) => (this.#miss[axis] ?? 0) + (was[axis] ?? is) - is);
	}

	fade(elapsedMs: number): void {
		this.#miss = this.#miss.map((miss) => (Math.abs(miss) < 1e-6 ? 0 : miss * Math.exp(-elapsedMs / fadeMs)));
	}

	#predict(): Blend | undefined {
		const step = this.#confirmed && this.steps.get(this.#confirmed.layout);
		if (!this.#confirmed || !step) return undefined;
		const { layout, row } = this.#confirmed;
		const { sent, controls, fraction } = this.ahead();
		const avatar = unpack(layout, exactly(row));
		const after = (inputs: readonly Row[]): Row => {
			for (const input of inputs) step(avatar, unpack(this.input, exactly(input)));
			return pack(layout, avatar);
		};
		const from = after(sent);
		return controls ? { from, to: after([controls]), fraction } : exactly(from);
	}
}
