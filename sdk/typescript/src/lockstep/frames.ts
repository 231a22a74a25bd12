import { SkirmishError } from "../errors.js";
import { type Link, maxUnread } from "../room/link.js";
import type { Room } from "../room/room.js";
import * as encode from "../wire/encode.js";
import type { Frame, Message, Snapshot, Welcome } from "../wire/messages.js";
import { Log } from "./log.js";

/** The most bytes in one input. */
export const maxInput = 1024;
/** How many inputs a room lets wait for a frame. */
const maxPendingInputs = 256;
/** How many checksums are kept to send again: a minute's worth as a rule. */
const maxChecksums = 64;

/** @internal What takes the frames in a game's place, and can go back to any of them. */
export interface FrameReader {
	readonly queued: number;
	/** The time is left out if it says nothing about the pace. */
	receive(frame: Frame, atMs?: number): void;
	/** Finds a state that rests on no frame after `keep`, and returns that state's frame. */
	goBack(keep: number, origin: Snapshot | undefined): number;
	/** Follows `goBack`, with how many of the seat's inputs are in no frame up to there. */
	goOn(owed: number, kept: number): void;
	/** Told that the match has stood still. */
	retime(): void;
}

/**
 * A lockstep room's frames and inputs, as bytes. Each arrives exactly once, however often the connection drops.
 *
 * When a match is restored to a moment that the game has passed, the frames begin again: at number 1, or after
 * the `snapshot`. The game then starts over from a new state, and votes again at its end.
 */
export class Frames {
	/** @internal That of the first connection: what had happened before this reader began. */
	welcome: Welcome = { started: false, inputs: 0, frames: 0, epoch: 0, keep: 0 };

	readonly #room: Room;
	readonly #link: Link;
	#log: Log;
	#wake: (() => void) | undefined;
	#begun = false;
	/** That of the latest connection. */
	#latest = this.welcome;
	/** The latest inputs, including all that have not come back in a frame. The first is the seat's input number `#first`. */
	readonly #inputs: Uint8Array[] = [];
	#first = 0;
	/** Whether a backlog is the doing of a pause, not of the game. */
	#excused = false;
	#checksums: { frame: number; sum: number }[] = [];
	#vote: { ranks: number[]; after: number } | undefined;

	/** How many frames the last restore kept. */
	#kept = 0;
	/** The last frame whose arrival says nothing about the pace. */
	#untimed = 0;
	#still = false;
	/** What the reader has yet to learn. It is stale once it has read frames that were taken back. */
	#news: { retimed?: boolean; restored?: boolean; stale?: boolean } = {};

	constructor(room: Room) {
		if (room.link.schema) throw new SkirmishError("wrong_game", "the match is state sync: hand the room to a StateSession");
		this.#room = room;
		this.#link = room.link;
		this.#log = new Log(room.seat);
		this.#link.attach({
			held: () => this.#log.received,
			receive: (message, atMs) => this.#receive(message, atMs),
			hold: (still) => this.#hold(still),
		});
		void this.#link.done.then(() => this.#wake?.());
	}

	/** The state to begin from, if the player restarted in a game that has snapshots. The frames follow it. */
	get snapshot(): Snapshot | undefined {
		return this.#log.snapshot;
	}

	/** How many frames have arrived and are unread. While a game catches up, it need not draw or send. */
	get behind(): number {
		return this.#log.received - this.#log.read;
	}

	/**
	 * Sends an input for the next frame. It throws `backlog` while 256 have not come back in one, unless a pause
	 * is the cause. Then, and once the room has ended, it drops the input and returns false.
	 */
	send(data: Uint8Array): boolean {
		if (data.length > maxInput) throw new RangeError(`the input has ${data.length} bytes; the limit is ${maxInput}`);
		if (!this.#mayAct()) return false;
		const waiting = this.#sent - Math.max(this.#log.echoed(), this.#first);
		this.#excused = this.#link.pause !== undefined || (this.#excused && waiting > maxPendingInputs / 2);
		if (waiting === maxPendingInputs) {
			if (this.#excused) return false;
			throw new SkirmishError("backlog", "too many inputs are waiting for a frame");
		}
		const message = encode.input(data);
		if (this.#inputs.push(message) > maxPendingInputs && this.#inputs.shift()) this.#first++;
		this.#link.send(message);
		return true;
	}

	/** Reports the state after a frame, never a predicted one: after each multiple of `match.checksumEvery`, and after the game's last. */
	checksum(frame: number, sum: number): void {
		const { read, received } = this.#log;
		const last = this.#checksums.at(-1)?.frame ?? 0;
		const repeated = frame > 0 && frame <= Math.min(last, this.#kept);
		if (!this.#mayAct() || repeated || (this.#news.stale && frame > read)) return;
		if (!(frame > last && frame <= received)) {
			throw new RangeError(`the checksum is of frame ${frame}; it must be after frame ${last}, and at most frame ${received}`);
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
		if (this.#news.stale) return;
		if (this.#vote && `${this.#vote.ranks}` !== `${ranks}`) throw new RangeError(`the player has voted [${this.#vote.ranks}] already`);
		if (!this.#mayAct() || this.#vote) return;
		this.#vote = { ranks: [...ranks], after: this.#log.read };
		this.#link.send(encode.vote(ranks));
	}

	/** Returns the next frame if it has arrived. It suits a game's own loop. */
	poll(): Frame | undefined {
		if (this.#news.stale) this.#log.seek(this.#log.origin);
		this.#news = {};
		return this.#log.next()?.frame;
	}

	/** @internal Hands over all that is new, in place of `poll`. */
	feed(reader: FrameReader): void {
		const [log, { restored, retimed }] = [this.#log, this.#news];
		this.#news = {};
		if (restored) {
			log.seek(reader.goBack(log.read, log.snapshot));
			reader.goOn(Math.max(0, this.#sent - log.echoed(log.read)), this.#kept);
		}
		if (retimed) reader.retime();
		while (reader.queued < maxUnread) {
			const next = log.next();
			if (!next) break;
			reader.receive(next.frame, log.read > this.#untimed ? next.atMs : undefined);
		}
	}

	/** Yields the frames until the room ends. Its `result` then says why. */
	async *[Symbol.asyncIterator](): AsyncGenerator<Frame, void> {
		for (;;) {
			const frame = this.poll();
			if (frame) yield frame;
			else if (this.#link.ended) return;
			else await new Promise<void>((resolve) => (this.#wake = resolve));
		}
	}

	/** How many inputs the seat has had in the whole match. */
	get #sent(): number {
		return this.#first + this.#inputs.length;
	}

	/** A match can end at any moment, so acting after that is no mistake. */
	#mayAct(): boolean {
		if (!this.#link.ended) this.#link.checkPlaying();
		return !this.#link.ended;
	}

	#receive(message: Message, atMs: number): void {
		switch (message.type) {
			case "welcome": {
				const { epoch } = this.#latest;
				this.#latest = message.welcome;
				if (!this.#begun) [this.welcome, this.#first] = [message.welcome, message.welcome.inputs];
				else if (message.welcome.epoch !== epoch) this.#goBack(message.welcome);
				break;
			}
			case "snapshot":
				if (!this.#begun) this.#log = new Log(this.#room.seat, message.snapshot);
				break;
			case "start":
				this.#begun = true;
				this.#sendAgain();
				break;
			case "frame":
				this.#accept(message.frame, atMs);
		}
	}

	#hold(still: boolean): void {
		if (still !== this.#still) [this.#still, this.#news.retimed, this.#untimed] = [still, true, this.#log.received];
	}

	#goBack({ keep, inputs }: Welcome): void {
		const { read, received } = this.#log;
		const whole = this.#log.keep(Math.min(keep, received));
		if (!whole) this.#log = new Log(this.#room.seat);
		const kept = this.#log.received;
		this.#news = { restored: true, retimed: true, stale: this.#news.stale || read > kept };
		[this.#kept, this.#untimed, this.#excused] = [kept, kept, true];
		this.#first = Math.min(this.#first, inputs); // any that are too old to be here are passed over
		this.#checksums = this.#checksums.filter(({ frame }) => frame <= kept);
		if (this.#vote && this.#vote.after > kept) this.#vote = undefined;
		this.#wake?.();
		// The next connection fetches every frame.
		if (!whole) throw new SkirmishError("moved", "the match was restored to before the frames that this client holds");
	}

	#sendAgain(): void {
		for (const message of this.#inputs.slice(Math.max(this.#latest.inputs - this.#first, 0))) this.#link.send(message);
		for (const { frame, sum } of this.#checksums) this.#link.send(encode.checksum(frame, sum));
		if (this.#vote) this.#link.send(encode.vote(this.#vote.ranks));
	}

	#accept(frame: Frame, atMs: number): void {
		const { received } = this.#log;
		if (frame.number !== received + 1) throw new SkirmishError("malformed", `the node sent frame ${frame.number} after frame ${received}`);
		if (this.behind >= maxUnread) throw new SkirmishError("backlog", `${maxUnread} frames are unread`);
		this.#log.push(frame, atMs);
		if (this.#still) this.#untimed = frame.number;
		this.#wake?.();
	}
}
