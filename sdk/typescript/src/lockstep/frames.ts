import { SkirmishError } from "../errors.js";
import { Fifo } from "../playout/fifo.js";
import { type Link, maxUnread } from "../room/link.js";
import type { Room } from "../room/room.js";
import * as encode from "../wire/encode.js";
import type { Frame, Message, Snapshot, Welcome } from "../wire/messages.js";

/** The most bytes in one input. */
export const maxInput = 1024;
/** How many inputs a room lets wait for a frame. */
const maxPendingInputs = 256;
/** How many checksums are kept to send again: a minute's worth as a rule. */
const maxChecksums = 64;

/** A lockstep room's frames and inputs, as bytes. Each arrives exactly once, however often the connection drops. */
export class Frames {
	/** The state to begin from, if the player restarted in a game that has snapshots. The frames follow it. */
	snapshot: Snapshot | undefined;
	/** @internal That of the first connection: what had happened before this reader began. */
	welcome: Welcome = { started: false, inputs: 0, frames: 0 };

	readonly #room: Room;
	readonly #link: Link;
	readonly #unread = new Fifo<{ frame: Frame; atMs: number }>();
	#wake: (() => void) | undefined;
	#begun = false;
	#received = 0;
	/** How many of this seat's inputs the node had when the latest connection began. */
	#taken = 0;
	/** How many of them are in the frames received. */
	#echoed = 0;
	/** The inputs that have not come back in a frame, of which the first is the seat's input number `#first`. */
	readonly #pending: Uint8Array[] = [];
	#first = 0;
	#checksums: { frame: number; sum: number }[] = [];
	#vote: number[] | undefined;

	constructor(room: Room) {
		if (room.link.schema) throw new SkirmishError("wrong_game", "the match is state sync: hand the room to a StateSession");
		this.#room = room;
		this.#link = room.link;
		this.#link.attach({ held: () => this.#received, receive: (message, atMs) => this.#receive(message, atMs) });
		void this.#link.done.then(() => this.#wake?.());
	}

	/** Sends an input for the next frame. It throws `backlog` while 256 have not come back in one, and drops it once the room has ended. */
	send(data: Uint8Array): void {
		if (data.length > maxInput) throw new RangeError(`the input has ${data.length} bytes; the limit is ${maxInput}`);
		if (!this.#mayAct()) return;
		if (this.#pending.length === maxPendingInputs) throw new SkirmishError("backlog", "too many inputs are waiting for a frame");
		const message = encode.input(data);
		this.#pending.push(message);
		this.#link.send(message);
	}

	/** Reports the state after a frame, never a predicted one: after each multiple of `match.checksumEvery`, and after the game's last. */
	checksum(frame: number, sum: number): void {
		if (!this.#mayAct()) return;
		const last = this.#checksums.at(-1)?.frame ?? 0;
		if (!(frame > last && frame <= this.#received)) {
			throw new RangeError(`the checksum is of frame ${frame}; it must be after frame ${last}, and at most frame ${this.#received}`);
		}
		this.#checksums = [...this.#checksums, { frame, sum }].slice(-maxChecksums);
		this.#link.send(encode.checksum(frame, sum));
	}

	/** Gives this player's final word on the result: a rank for each team, 1 being best and equal a draw. */
	vote(ranks: readonly number[]): void {
		const { teams } = this.#room.match;
		if (ranks.length !== teams || !ranks.every((rank) => Number.isInteger(rank) && rank >= 1 && rank <= teams)) {
			throw new RangeError(`the ranks are [${ranks}]; each of the ${teams} teams needs one, from 1 to ${teams}`);
		}
		if (this.#vote && `${this.#vote}` !== `${ranks}`) throw new RangeError(`the player has voted [${this.#vote}] already`);
		if (!this.#mayAct() || this.#vote) return;
		this.#vote = [...ranks];
		this.#link.send(encode.vote(ranks));
	}

	/** Returns the next frame if it has arrived. It suits a game's own loop. */
	poll(): Frame | undefined {
		return this.take()?.frame;
	}

	/** @internal */
	take(): { frame: Frame; atMs: number } | undefined {
		return this.#unread.shift();
	}

	/** Yields the frames until the room ends. Its `result` then says why. */
	async *[Symbol.asyncIterator](): AsyncGenerator<Frame, void> {
		while (this.#unread.length > 0 || !this.#link.ended) {
			const frame = this.poll();
			if (frame) yield frame;
			else await new Promise<void>((resolve) => (this.#wake = resolve));
		}
	}

	/** A match can end at any moment, so acting after that is no mistake. */
	#mayAct(): boolean {
		if (!this.#link.ended) this.#link.checkPlaying();
		return !this.#link.ended;
	}

	#receive(message: Message, atMs: number): void {
		switch (message.type) {
			case "welcome":
				this.#taken = message.welcome.inputs;
				if (!this.#begun) [this.welcome, this.#first] = [message.welcome, this.#taken];
				break;
			case "snapshot":
				if (this.#begun) break;
				this.snapshot = message.snapshot;
				this.#received = message.snapshot.frame;
				this.#echoed = message.snapshot.inputs[this.#room.seat] ?? 0;
				break;
			case "start":
				this.#begun = true;
				this.#sendAgain();
				break;
			case "frame":
				this.#accept(message.frame, atMs);
		}
	}

	#sendAgain(): void {
		for (const message of this.#pending.slice(Math.max(this.#taken - this.#first, 0))) this.#link.send(message);
		for (const { frame, sum } of this.#checksums) this.#link.send(encode.checksum(frame, sum));
		if (this.#vote) this.#link.send(encode.vote(this.#vote));
	}

	/** Queues a frame for the game, and retires the inputs that it carries. */
	#accept(frame: Frame, atMs: number): void {
		if (frame.number !== this.#received + 1) {
			throw new SkirmishError("malformed", `the node sent frame ${frame.number} after frame ${this.#received}`);
		}
		if (this.#unread.length === maxUnread) throw new SkirmishError("backlog", `${maxUnread} frames are unread`);
		this.#received++;
		for (const { kind, seat } of frame.events) {
			if (kind === "input" && seat === this.#room.seat && ++this.#echoed > this.#first && this.#pending.shift()) this.#first++;
		}
		this.#unread.push({ frame, atMs });
		this.#wake?.();
	}
}
