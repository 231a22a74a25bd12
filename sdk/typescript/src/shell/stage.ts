import { Controls } from "./controls.js";
import { el, setText } from "./dom.js";

/** Beyond this, pixels cost more than they show. */
const maxPixelRatio = 2;
/** A hidden tab gets no animation frames, but must still step its match and vote. */
const hiddenFrameMs = 250;

/** Where a game draws, and what it reads the player from. */
export interface Stage {
	/** The shell keeps its pixels at `pixelRatio` times its size. */
	readonly canvas: HTMLCanvasElement;
	/** In CSS pixels. */
	readonly width: number;
	readonly height: number;
	readonly pixelRatio: number;
	/** An element above the canvas for the game's own use. It is empty when a presenter begins. */
	readonly hud: HTMLElement;
	readonly controls: Controls;
	/** Shows a line over the game for a few seconds. */
	announce(text: string): void;
}

/** The page's elements, and the loop that draws. */
export class Layout implements Stage {
	readonly canvas: HTMLCanvasElement = el("canvas");
	readonly hud: HTMLElement = el("div");
	/** The right of the top bar. */
	readonly tools: HTMLElement = el("div", { className: "tools" });
	readonly chat: HTMLElement = el("div", { className: "chat" });
	/** Under the canvas. */
	readonly transport: HTMLElement = el("div", { className: "transport" });
	readonly controls: Controls;
	width = 0;
	height = 0;
	pixelRatio = 1;

	readonly #notice = el("p", { className: "notice", role: "status" });
	readonly #pause = el("p", { className: "pause", role: "status" });
	readonly #overlay = el("div", { className: "overlay" });
	#noticeTimer: ReturnType<typeof setTimeout> | undefined;
	#draw: ((elapsedMs: number) => void) | undefined;
	#still = false;
	#drawnAtMs = 0;

	/** A presenter that throws is stopped, and `onFailure` told. */
	constructor(
		title: string,
		private readonly onFailure: (error: unknown) => void,
	) {
		const home = el("a", { href: "/" }, title);
		const stage = el("div", { className: "stage" }, this.canvas, this.#notice, this.#pause, this.chat, this.#overlay);
		document.body.append(
			el("main", { className: "shell" }, el("header", { className: "bar" }, home, this.tools), this.hud, stage, this.transport),
		);
		this.controls = new Controls(this.canvas);
		new ResizeObserver(() => this.#resize()).observe(stage);
		this.#resize();
		const animate = (nowMs: number): void => {
			requestAnimationFrame(animate);
			if (!this.#still) this.#frame(nowMs);
		};
		requestAnimationFrame(animate);
		setInterval(() => document.hidden && !this.#still && this.#frame(performance.now()), hiddenFrameMs);
	}

	announce(text: string): void {
		setText(this.#notice, text);
		clearTimeout(this.#noticeTimer);
		this.#noticeTimer = setTimeout(() => setText(this.#notice, ""), 2500);
	}

	/** Dims the game and says why it stands still, until it is given no text. */
	pause(text: string): void {
		setText(this.#pause, text);
	}

	/** Stops the presenter, and removes all that belongs to it. */
	clear(): void {
		this.#draw = undefined;
		for (const part of [this.hud, this.tools, this.chat, this.transport, this.#notice, this.#pause, this.#overlay]) part.replaceChildren();
		this.#resize();
	}

	/** Calls `draw` on every frame, or for a still picture whenever the size changes. */
	run(draw: (elapsedMs: number) => void, { still = false }: { still?: boolean } = {}): void {
		[this.#draw, this.#still] = [draw, still];
		this.#resize();
	}

	/** Shows a panel over the game, with the focus on its main button. */
	panel(kind: string, ...content: (Node | false | undefined)[]): void {
		this.#overlay.replaceChildren(el("section", { className: `panel ${kind}` }, ...content));
		// Space fires, so a player who is still firing must not dismiss their result.
		if (kind !== "result") this.#overlay.querySelector<HTMLElement>("button:not([hidden])")?.focus();
	}

	#resize(): void {
		[this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
		this.pixelRatio = Math.min(devicePixelRatio, maxPixelRatio);
		this.canvas.width = Math.max(1, Math.round(this.width * this.pixelRatio));
		this.canvas.height = Math.max(1, Math.round(this.height * this.pixelRatio));
		this.#frame(performance.now()); // resizing wiped the canvas
	}

	#frame(nowMs: number): void {
		const elapsedMs = Math.max(0, nowMs - this.#drawnAtMs);
		this.#drawnAtMs += elapsedMs;
		try {
			this.#draw?.(elapsedMs);
		} catch (error) {
			this.#draw = undefined;
			this.onFailure(error);
		}
		this.controls.endFrame();
	}
}
