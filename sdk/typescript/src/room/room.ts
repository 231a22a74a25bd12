import { SkirmishError } from "../errors.js";
import type { CallOptions } from "../lobby/http.js";
import type { Queue, Status } from "../lobby/queue.js";
import type { Audience, Match, Result } from "../wire/messages.js";
import type { ChatLine } from "./chat.js";
import type { Link } from "./link.js";
import type { Pause } from "./pause.js";

/**
 * A seat in a running match, or a spectator's place. It reconnects by itself, and follows its match to a node that has restarted or taken over.
 * Hand it to a `Session` to run a lockstep game, to `Frames` for the bare frames, or to a `StateSession` in state sync.
 */
export class Room {
	readonly id: string;
	readonly match: Match;
	/** This player's index in `match.seats`, or -1 for a spectator. */
	readonly seat: number;
	/** That seat's team, or -1. */
	readonly team: number;
	/** Whether this player took over a leaver's seat, and so is not rated. */
	readonly late: boolean;
	readonly #link: Link;
	readonly #queue: Queue;

	/** @internal */
	constructor(link: Link, queue: Queue) {
		if (!link.match) throw new TypeError("a room comes from a client's play, rejoin or watch");
		this.#link = link;
		this.#queue = queue;
		this.id = link.entry.roomId;
		this.match = link.match;
		this.seat = link.entry.seat;
		this.team = link.match.seats[this.seat]?.team ?? -1;
		this.late = link.entry.late ?? false;
	}

	/** @internal */
	get link(): Link {
		return this.#link;
	}

	/** False while it reconnects, and after the end. */
	get connected(): boolean {
		return this.#link.connected;
	}

	/** Why play stands still now, if it does. It is something to tell the player. */
	get pause(): Pause | undefined {
		return this.#link.pause;
	}

	/** How often the room has found its match restored, at the same node or another. */
	get resumes(): number {
		return this.#link.resumes;
	}

	/** The round trip to the node, measured once a second. Zero until it is known. */
	get roundTripMs(): number {
		return this.#link.roundTripMs;
	}

	/** Whether nothing more will arrive. `result` then says why. */
	get ended(): boolean {
		return this.#link.ended;
	}

	/**
	 * Sends a line of chat, which comes back through `onChat` as the others see it, or refused. A line that is
	 * blank, over 512 bytes or has a control character throws `invalid_chat`.
	 */
	say(text: string, to: Audience = "all"): void {
		this.#link.chat.say(text, to);
	}

	/** Listens to chat, beginning with up to 256 lines that nobody has heard. It returns a function that stops listening. */
	onChat(listener: (line: ChatLine) => void): () => void {
		return this.#link.chat.listen(listener);
	}

	/** Waits for the end of the match. It fails with `room_gone` if that came while disconnected, or with `replaced` or `closed`. */
	async result(): Promise<Result> {
		await this.#link.done;
		if (this.#link.result) return this.#link.result;
		throw this.#link.failure;
	}

	/** Leaves the match as a loser, and resolves once the node has agreed. The player may then queue again. */
	async surrender(): Promise<Result> {
		if (!this.ended) {
			this.#link.checkPlaying();
			this.#link.leave();
		}
		return this.result();
	}

	/** Waits until the lobby has freed the player from this room. `Client.me` then shows the new rating, and the status's cause how it ended. */
	async counted({ signal }: CallOptions = {}): Promise<Status> {
		const queue = this.#queue;
		let { status, entry } = await queue.http.insist(() => queue.now({ signal }), signal);
		while (status.roomId === this.id) {
			if (entry) await this.#link.offerEnding(entry, signal);
			({ status, entry } = await queue.http.insist(() => queue.after(status.revision, { signal }), signal));
		}
		return status;
	}

	/** Disconnects without giving up the seat. If the match goes on, the player forfeits unless they return in time. */
	close(): void {
		this.#link.end(new SkirmishError("closed", "the room is closed"));
	}
}
