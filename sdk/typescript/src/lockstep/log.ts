import type { Frame, Snapshot } from "../wire/messages.js";

/** How many frames and events are kept once they are read: over an hour of a busy duel. Past it, going back means fetching them again. */
const maxWeight = 1 << 18;

export interface Arrival {
	frame: Frame;
	atMs: number;
}

/** The frames of a match, and the reader's place in them. They are kept once read, for a game that must go back. */
export class Log {
	/** The number of the last frame that was read. */
	read: number;
	/** That of the frame before the first here. */
	#base: number;
	#echoedAtBase: number;
	#entries: (Arrival & { echoed: number })[] = [];
	#readWeight = 0;

	constructor(
		private readonly seat: number,
		/** What the frames follow. */
		readonly snapshot?: Snapshot,
	) {
		this.read = this.#base = this.origin;
		this.#echoedAtBase = snapshot?.inputs[seat] ?? 0;
	}

	/** The number of the frame before the first. */
	get origin(): number {
		return this.snapshot?.frame ?? 0;
	}

	get received(): number {
		return this.#base + this.#entries.length;
	}

	/** How many of the seat's inputs are in the frames up to one. */
	echoed(frame: number = this.received): number {
		return this.#entries[frame - this.#base - 1]?.echoed ?? this.#echoedAtBase;
	}

	push(frame: Frame, atMs: number): void {
		const own = frame.events.filter(({ kind, seat }) => kind === "input" && seat === this.seat);
		this.#entries.push({ frame, atMs, echoed: this.echoed() + own.length });
	}

	next(): Arrival | undefined {
		const next = this.#entries[this.read - this.#base];
		if (!next) return undefined;
		this.read++;
		this.#readWeight += 1 + next.frame.events.length;
		if (this.#readWeight > maxWeight) {
			this.#entries = this.#entries.slice(this.read - this.#base);
			[this.#base, this.#echoedAtBase, this.#readWeight] = [this.read, next.echoed, 0];
		}
		return next;
	}

	/** Makes the frame after this one the next to be read. */
	seek(frame: number): void {
		this.read = frame;
		this.#readWeight = this.#entries.slice(0, frame - this.#base).reduce((weight, { frame }) => weight + 1 + frame.events.length, 0);
	}

	/** Drops the frames after one, unless it cannot give all those before it again. */
	keep(frames: number): boolean {
		if (frames < this.#base || this.#base !== this.origin) return false;
		this.#entries.length = frames - this.#base;
		this.seek(Math.min(this.read, frames));
		return true;
	}
}
