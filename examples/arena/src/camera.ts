import type { Point, Stage } from "@skirmish/sdk/shell";
import type { Context } from "./art/pen.js";
import { margin } from "./art/terrain.js";
import { add, clamp, mix, scale, type Vec, vec } from "./geo.js";
import type { Ground } from "./types.js";

/** The screen's corners lie this far out, as a share of a hero's sight, so that its edge shows on a screen of any shape. */
const cornerReach = 1.18;
const glideMs = 90;

/** Decides what part of the map the screen shows. */
export class Camera {
	centre: Vec = vec(0, 0);
	/** CSS pixels to a metre. */
	scale = 0;

	constructor(private readonly stage: Stage) {}

	get pixelsPerMetre(): number {
		return this.scale * this.stage.pixelRatio;
	}

	/** Half of what the screen shows. */
	get reach(): Vec {
		return scale(vec(this.stage.width, this.stage.height), 0.5 / this.scale);
	}

	/** Glides to a point, or without one shows the whole map. Without a time, it jumps. */
	follow(target: Vec | undefined, { Size, Sight }: Ground, elapsedMs: number | undefined): void {
		const { width, height } = this.stage;
		const fit = target ? Math.hypot(width, height) / (2 * cornerReach * Sight) : Math.min(width / (Size.X + 2), height / (Size.Y + 2));
		const share = elapsedMs === undefined || this.scale === 0 ? 1 : 1 - Math.exp(-elapsedMs / glideMs);
		this.scale = Math.max(1, Math.floor(fit));
		const within = (axis: keyof Vec): number => {
			const inset = Math.min(this.reach[axis] - margin, Size[axis] / 2);
			return clamp(target?.[axis] ?? Size[axis] / 2, inset, Size[axis] - inset);
		};
		this.centre = mix(this.centre, vec(within("X"), within("Y")), share);
	}

	/** Makes the context draw in metres. It keeps to whole pixels, so that the floor is copied and not resampled. */
	apply(c: Context, shake: Vec): void {
		const [{ canvas }, k, { X, Y }] = [this.stage, this.pixelsPerMetre, add(this.centre, shake)];
		c.setTransform(k, 0, 0, k, Math.round(canvas.width / 2 - X * k), Math.round(canvas.height / 2 - Y * k));
		c.lineCap = c.lineJoin = "round";
	}

	toMap({ x, y }: Point): Vec {
		return add(this.centre, scale(vec(x - this.stage.width / 2, y - this.stage.height / 2), 1 / this.scale));
	}
}
