import type { Point } from "@skirmish/sdk/shell";
import { height, width } from "./field.js";

/** Fits the field to the screen. On an upright one it turns the field, so that the viewer's tank starts at the bottom. */
export class Camera {
	/** CSS pixels to a tile. */
	readonly scale: number;
	/** In radians. */
	readonly turn: number;

	constructor(
		readonly screenWidth: number,
		readonly screenHeight: number,
		seat: number,
	) {
		const upright = screenHeight > screenWidth;
		const [across, down] = upright ? [height, width] : [width, height];
		this.scale = Math.max(1, Math.min((screenWidth - 12) / across, (screenHeight - 12) / down));
		this.turn = upright ? (seat - 0.5) * Math.PI : 0;
	}

	/** Makes the context draw in tiles. */
	apply(context: CanvasRenderingContext2D, pixelRatio: number): void {
		context.setTransform(pixelRatio, 0, 0, pixelRatio, (pixelRatio * this.screenWidth) / 2, (pixelRatio * this.screenHeight) / 2);
		context.rotate(this.turn);
		context.scale(this.scale, this.scale);
		context.translate(-width / 2, -height / 2);
	}

	toScreen({ x, y }: Point): Point {
		const turned = rotate({ x: x - width / 2, y: y - height / 2 }, this.turn);
		return { x: this.screenWidth / 2 + turned.x * this.scale, y: this.screenHeight / 2 + turned.y * this.scale };
	}

	/** Returns the field's angle, in radians, of a direction on the screen. */
	heading({ x, y }: Point): number {
		return Math.atan2(y, x) - this.turn;
	}
}

export function rotate({ x, y }: Point, radians: number): Point {
	const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
	return { x: x * cos - y * sin, y: x * sin + y * cos };
}
