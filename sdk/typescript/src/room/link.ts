import { hasCode, isPassing, SkirmishError } from "../errors.js";
import type { Entry, Queue } from "../lobby/queue.js";
import { moving, Whereabouts } from "../lobby/whereabouts.js";
import { Backoff, within } from "../retry.js";
import * as encode from "../wire/encode.js";
import type { Match, Message, Result } from "../wire/messages.js";
import { Chat } from "./chat.js";
import { Connection, type WebSocketClass } from "./connection.js";
import { Luggage } from "./luggage.js";
import { Flow, type Pause } from "./pause.js";

/** How long a link tries to get back. By then the player has forfeited in any ordinary game. */
const reconnectLimitMs = 5 * 60_000;
/** The longest wait between two attempts to reach a node. Others may be holding still for this player. */
const maxRejoinMs = 500;
/** How many messages may wait for a game that does not read them: over four hours of frames at the usual rate. */
export const maxUnread = 1 << 18;

/** What a kind of game, such as lockstep, does with a room's messages. */
export interface Stream {
	/** How many frames it holds, for the Join of a new connection. */
	held(): number;
	/**
	 * Takes every message of the game itself, with the `performance.now()` of its arrival. Each connection begins
	 * with a welcome and a start, which is the time to send again what the node lacks. Throwing ends the room.
	 */
	receive(message: Message, atMs: number): void;
	/** Told whether the room holds still, which breaks the pace of the match. */
	hold(still: boolean): void;
	/** Told when a connection is lost or closed. */
	dropped?(): void;
}

export interface LinkOptions {
	WebSocket: WebSocketClass;
	wantsSnapshot: boolean;
}

type Arrival = [message: Message, atMs: number];

/** Keeps one place in a room connected until the match ends. It knows no kind of game: that is its {@link Stream}. */
export class Link {
	readonly chat: Chat = new Chat(this);
	/** Resolves when nothing more will arrive. Then there is a result or a failure. */
	readonly done: Promise<void>;
	match: Match | undefined;
	/** The JSON that describes the types of a game of state sync. */
	schema: Uint8Array | undefined;
	result: Result | undefined;
	failure: unknown;
	/** Whether the match is flowing now. */
	connected = false;
	resumes = 0;

	readonly #life = new AbortController();
	readonly #where: Whereabouts;
	readonly #luggage: Luggage;
	/** The attempt to host the match to which the latest connection went. */
	#tried: AbortSignal;
	#epoch = 0;
	#flow = new Flow();
	#connection: Connection | undefined;
	#stream: Stream | undefined;
	/** What came before there was a stream, from the latest connection's welcome on. */
	#backlog: Arrival[] = [];
	#leaving = false;

	constructor(
		readonly entry: Entry,
		private readonly queue: Queue,
		private readonly options: LinkOptions,
	) {
		const ending = queue.ending?.roomId === entry.roomId && !entry.spectator ? queue.ending : undefined;
		if (ending) ending.offered = true;
		this.#luggage = ending?.luggage ?? new Luggage();
		this.#where = new Whereabouts(queue, entry, this.#life.signal);
		this.#tried = this.#where.attempt;
		this.done = new Promise((resolve) => this.#life.signal.addEventListener("abort", () => resolve()));
	}

	get ended(): boolean {
		return this.#life.signal.aborted;
	}

	get roundTripMs(): number {
		return this.#connection?.roundTripMs ?? 0;
	}

	get pause(): Pause | undefined {
		if (this.ended || !this.match) return undefined;
		if (this.result) return { reason: "counting", awaited: [], leftMs: 0 };
		return this.#flow.pause(this.connected, this.match.frameRate, performance.now());
	}

	/** Makes one attempt to connect, and waits for the match to start. Then the link runs by itself. */
	enter(signal?: AbortSignal): Promise<this> {
		return this.#open(this.#connect(signal));
	}

	/** Enters with retries. */
	reach(signal?: AbortSignal): Promise<this> {
		return this.#open(this.#connect(signal).catch((failure) => this.#retry(failure, signal)));
	}

	/** Returns to a match that was resumed after the player saw it end, so that it ends the same way. */
	async offerEnding(entry: Entry, signal?: AbortSignal): Promise<void> {
		const { ending, spentKey } = this.queue;
		if (ending?.roomId !== entry.roomId || ending.offered || entry.key === spentKey) return;
		const visit = new Link(entry, this.queue, this.options);
		await visit.reach(signal).catch(() => {}); // the status tells of any failure
		visit.end(new SkirmishError("closed", "the room is closed"));
	}

	async #open(first: Promise<Connection>): Promise<this> {
		try {
			void this.#run(await first);
			return this;
		} catch (failure) {
			this.end(failure);
			throw failure;
		}
	}

	/** Hands the stream what has arrived so far, and from then on each message as it comes. */
	attach(stream: Stream): void {
		if (this.#stream) throw new TypeError("the room has a reader already: make one Session, Frames or StateSession for it");
		this.#stream = stream;
		for (const arrival of this.#backlog.splice(0)) stream.receive(...arrival);
		stream.hold(this.#flow.still);
	}

	/** Drops the message while disconnected. */
	send(message: Uint8Array): void {
		if (this.connected) this.#connection?.send(message);
	}

	/** Throws unless this player can still act. */
	checkPlaying(): void {
		if (this.entry.spectator) throw new SkirmishError("spectator", "a spectator cannot take part in the match");
		if (this.ended) throw this.failure ?? new SkirmishError("over", "the match is over");
	}

	/** Gives up the seat, now or on the next connection. */
	leave(): void {
		// A room that holds still takes it before its welcome, which may be long in coming.
		if (!this.#leaving && (this.connected || this.#flow.still)) this.#connection?.send(encode.leave());
		this.#leaving = true;
	}

	/** Ends the link, for the reason given unless the match has a result. */
	end(failure: unknown): void {
		if (this.ended) return;
		if (hasCode(failure, "room_gone")) this.#where.spend(this.#luggage);
		this.failure = this.result ? undefined : failure;
		this.connected = false;
		this.#life.abort(failure);
		this.#connection?.close(failure);
	}

	async #run(first: Connection): Promise<void> {
		try {
			for (let connection = first; ; ) {
				const failure = await connection.closed;
				connection = await within(reconnectLimitMs, this.#life.signal, (signal) => this.#retry(failure, signal));
			}
		} catch (failure) {
			const gaveUp = failure instanceof DOMException && failure.name === "TimeoutError";
			this.end(gaveUp ? new SkirmishError("unreachable", "the node could not be reached for five minutes") : failure);
		}
	}

	/** Follows a failure with attempts to connect, until one works or none can. */
	async #retry(first: unknown, signal?: AbortSignal): Promise<Connection> {
		const where = this.#where;
		const retries = new Backoff(this.queue.http.onRetry, maxRejoinMs);
		for (let failure = first, retried = false; ; retried = true) {
			signal?.throwIfAborted();
			// Whoever has left is out of the match, whichever node has it.
			if (this.result && this.result.outcome !== "left") await where.counted(this.#tried, signal);
			const passing = this.#judge(failure, retried);
			if (retried || this.entry.spectator) where.doubt();
			await retries.after(passing, signal, where.news);
			try {
				return await this.#connect(signal);
			} catch (again) {
				failure = again;
			}
		}
	}

	/** Weighs how a connection ended against the lobby's word. It throws what ends the link, or returns why to try again. */
	#judge(failure: unknown, retried: boolean): SkirmishError {
		const { word, refused } = this.#where;
		const outcome = this.result?.outcome;
		if (outcome === "left" || (outcome === "void" && word.byNode)) throw failure;
		if (word.void) {
			this.result = { outcome: "void", reason: word.void, ranks: [], forfeited: [], flags: [], data: [] };
			throw new SkirmishError("room_gone", word.void);
		}
		if (this.#tried.aborted) {
			this.result = undefined; // that node no longer has a say
			return moving();
		}
		// A node that denies the seat may have lost the room, which the lobby then gives to another.
		if (hasCode(failure, "room_gone") && !outcome && !word.over && !refused) return moving();
		if (!isPassing(failure)) throw failure;
		if (word.over && retried) throw new SkirmishError("room_gone", "the room is gone");
		return failure;
	}

	/** Resolves when the connection has brought the start of the match. */
	async #connect(signal?: AbortSignal): Promise<Connection> {
		signal?.throwIfAborted();
		const { entry } = this.#where.word;
		const attempt = this.#where.attempt;
		this.#tried = attempt;
		if (!entry) throw moving();
		const stream = this.#stream;
		const snapshot = this.options.wantsSnapshot && !stream;
		const held = { frames: stream?.held() ?? 0, epoch: this.#epoch, carries: !this.#luggage.empty };
		const join = encode.join({ ...entry, ...held, seat: Math.max(entry.seat, 0), snapshot });
		return new Promise((resolve, reject) => {
			const greeting: Arrival[] = [];
			const connection = new Connection(this.options.WebSocket, entry.websocket, join, (message) => {
				const arrival: Arrival = [message, performance.now()];
				this.#flow.note(...arrival);
				if (this.#handle(message)) return;
				if (this.connected) return this.#deliver(arrival);
				if (greeting.push(arrival) > maxUnread) throw new SkirmishError("malformed", "the node does not start the match");
				if (message.type !== "start") return;
				// A stream that came meanwhile holds frames which this connection was not told of.
				if (this.#stream !== stream) throw new SkirmishError("unreachable", "the connection began from the wrong frame");
				signal?.removeEventListener("abort", abandon);
				this.#begin(message.match, greeting);
				resolve(connection);
			});
			const abandon = (): void => {
				const waiting = greeting.some(([message]) => message.type === "welcome" && !message.welcome.started);
				if (waiting && !entry.spectator) connection.send(encode.leave()); // it spares the others the join deadline
				connection.close(signal?.reason);
			};
			const move = (): void => connection.close(attempt.reason);
			signal?.addEventListener("abort", abandon);
			attempt.addEventListener("abort", move);
			this.#connection = connection;
			void connection.closed.then((reason) => {
				signal?.removeEventListener("abort", abandon);
				attempt.removeEventListener("abort", move);
				[this.connected, this.#flow] = [false, new Flow()];
				reject(reason);
				this.#stream?.hold(false);
				this.#stream?.dropped?.();
			});
		});
	}

	/** Deals with the messages that every kind of game has. It throws for those that end the connection. */
	#handle(message: Message): boolean {
		switch (message.type) {
			case "refusal":
				throw new SkirmishError(message.code, message.reason);
			case "end":
				this.result = message.result;
				throw new SkirmishError("room_gone", "the match is over");
			case "hold":
				this.#stream?.hold(message.still);
				if (message.still && this.#leaving && !this.connected) this.#connection?.send(encode.leave());
				return true;
			case "carry":
				this.#luggage.keep(message);
				return true;
			case "forget":
				this.#luggage.forget(message.through);
				return true;
			case "recall":
				for (const offer of this.#luggage.offers()) this.#connection?.send(offer);
				return true;
			case "schema":
				this.schema ??= message.json;
				return true;
			case "chat":
			case "chat_refusal":
				this.chat.hear(message);
				return true;
			default:
				return false;
		}
	}

	#begin(match: Match, greeting: Arrival[]): void {
		if (this.entry.seat >= match.seats.length) throw new SkirmishError("malformed", `the match has no seat ${this.entry.seat}`);
		for (const [message] of greeting) {
			if (message.type === "welcome" && message.welcome.epoch !== this.#epoch)
				[this.#epoch, this.resumes] = [message.welcome.epoch, this.resumes + 1];
		}
		this.match ??= match;
		this.connected = true;
		this.#backlog = [];
		for (const arrival of greeting) this.#deliver(arrival);
		this.chat.flush();
		if (this.#leaving) this.send(encode.leave());
	}

	#deliver(arrival: Arrival): void {
		if (this.#stream) this.#stream.receive(...arrival);
		else if (this.#backlog.push(arrival) > maxUnread) throw new SkirmishError("backlog", `${maxUnread} messages are unread`);
	}
}
