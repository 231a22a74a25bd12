import { el } from "./dom.js";

export interface Point {
	x: number;
	y: number;
}

/** How far a thumb moves for a stick's full tilt, and how far before it counts, in CSS pixels. */
const stickReach = 44;
const stickDeadZone = 10;

const directions: Record<string, Point> = {
	KeyW: { x: 0, y: -1 },
	KeyA: { x: -1, y: 0 },
	KeyS: { x: 0, y: 1 },
	KeyD: { x: 1, y: 0 },
	ArrowUp: { x: 0, y: -1 },
	ArrowLeft: { x: -1, y: 0 },
	ArrowDown: { x: 0, y: 1 },
	ArrowRight: { x: 1, y: 0 },
};

/** A stick that appears under a thumb. */
class Stick {
	readonly #knob = el("i");
	readonly element: HTMLElement = el("div", { className: "stick", hidden: true }, this.#knob);
	pointerId: number | undefined;
	tilt: Point | undefined;
	#centre: Point = { x: 0, y: 0 };

	grab(pointerId: number, at: Point): void {
		this.pointerId = pointerId;
		this.#centre = at;
		this.element.hidden = false;
		this.element.style.translate = `${at.x}px ${at.y}px`;
		this.drag(at);
	}

	drag(to: Point): void {
		const [x, y] = [to.x - this.#centre.x, to.y - this.#centre.y];
		const length = Math.hypot(x, y);
		const scale = 1 / Math.max(length, stickReach);
		this.tilt = length < stickDeadZone ? undefined : { x: x * scale, y: y * scale };
		this.#knob.style.translate = `${x * scale * stickReach}px ${y * scale * stickReach}px`;
	}

	release(): void {
		this.pointerId = this.tilt = undefined;
		this.element.hidden = true;
	}
}

/** Keyboard, mouse and two touch sticks, as state to read on each frame. Directions are the screen's: y grows downward. */
export class Controls {
	/** Where the mouse is on the canvas, in CSS pixels, once it has moved there. */
	pointer: Point | undefined;
	/** Codes of keys, and "Mouse0" and so on. */
	readonly #held = new Set<string>();
	/** What went down since the last frame, so that the shortest tap is seen. */
	readonly #tapped = new Set<string>();
	readonly #left = new Stick();
	readonly #right = new Stick();

	/** @internal */
	constructor(canvas: HTMLCanvasElement) {
		canvas.after(this.#left.element, this.#right.element);
		addEventListener("keydown", (event) => {
			const typing = event.target instanceof HTMLElement && event.target.closest("input, select, button, a");
			if (!typing && !event.ctrlKey && !event.metaKey && !event.altKey) this.#press(event.code);
		});
		addEventListener("keyup", (event) => this.#held.delete(event.code));
		addEventListener("blur", () => this.#held.clear());
		canvas.addEventListener("contextmenu", (event) => event.preventDefault());
		canvas.addEventListener("pointerdown", (event) => {
			canvas.setPointerCapture(event.pointerId);
			const stick = event.offsetX < canvas.clientWidth / 2 ? this.#left : this.#right;
			if (event.pointerType === "touch") stick.grab(event.pointerId, { x: event.offsetX, y: event.offsetY });
			this.#track(event);
		});
		canvas.addEventListener("pointermove", (event) => this.#track(event));
		for (const type of ["pointerup", "pointercancel"] as const) {
			canvas.addEventListener(type, (event) => {
				this.#track(event);
				this.#stickOf(event)?.release();
			});
		}
	}

	/** WASD, the arrows or the left stick: a direction of length at most 1. */
	get move(): Point {
		if (this.#left.tilt) return this.#left.tilt;
		const pressed = Object.entries(directions).filter(([code]) => this.pressed(code));
		const along = (axis: keyof Point): number => Math.sign(pressed.reduce((sum, [, direction]) => sum + direction[axis], 0));
		const length = Math.hypot(along("x"), along("y")) || 1;
		return { x: along("x") / length, y: along("y") / length };
	}

	/** The right stick, while it is tilted. */
	get aim(): Point | undefined {
		return this.#right.tilt;
	}

	/** Space, the main mouse button or the right stick. */
	get fire(): boolean {
		return this.pressed("Space") || this.pressed("Mouse0") || this.aim !== undefined;
	}

	/** Whether a key is down, or was since the last frame: a `KeyboardEvent.code`, or "Mouse0" to "Mouse2" for left, right and middle. */
	pressed(code: string): boolean {
		return this.#held.has(code) || this.#tapped.has(code);
	}

	/** @internal */
	endFrame(): void {
		this.#tapped.clear();
	}

	#press(code: string): void {
		this.#held.add(code);
		this.#tapped.add(code);
	}

	#track(event: PointerEvent): void {
		const at = { x: event.offsetX, y: event.offsetY };
		this.#stickOf(event)?.drag(at);
		this.pointer = event.pointerType === "touch" ? undefined : at;
		for (const bit of this.pointer ? [0, 1, 2] : []) {
			if (event.buttons & (1 << bit)) this.#press(`Mouse${bit}`);
			else this.#held.delete(`Mouse${bit}`);
		}
	}

	#stickOf(event: PointerEvent): Stick | undefined {
		return [this.#left, this.#right].find((stick) => stick.pointerId === event.pointerId);
	}
}
