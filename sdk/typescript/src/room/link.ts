import { hasCode, SkirmishError } from "../errors.js";
import type { Entry } from "../lobby/queue.js";
import { Backoff, type OnRetry, within } from "../retry.js";
import * as encode from "../wire/encode.js";
import type { Match, Message, Result } from "../wire/messages.js";
import { Chat } from "./chat.js";
import { Connection, type WebSocketClass } from "./connection.js";

/** How long a link tries to get back. By then the player has forfeited in any ordinary game. */
const reconnectLimitMs = 5 * 60_000;
/** How many messages may wait for a game that does not read them: over four hours of frames at the usual rate. */
export const maxUnread = 1 << 18;

/** What a kind of game, such as lockstep, does with a room's messages. */
export interface Stream {
	/** How many frames it holds, for the Join of a new connection. */
	held(): number;
	/**
	 * Takes every message but chat, the schema and the end, with the `performance.now()` of its arrival. Each connection begins
	 * with a welcome and a start, which is the time to send again what the node lacks. Throwing ends the room.
	 */
	receive(message: Message, atMs: number): void;
	/** Told when a connection is lost or closed. */
	dropped?(): void;
}

export interface LinkOptions {
	WebSocket: WebSocketClass;
	wantsSnapshot: boolean;
	onRetry: OnRetry | undefined;
	/** Asks whether the room is gone for good. */
	isGone(signal?: AbortSignal): Promise<boolean>;
	/** Told when the seat can never be opened again. */
	onSpent(): void;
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

	readonly #life = new AbortController();
	#connection: Connection | undefined;
	#stream: Stream | undefined;
	/** What came before there was a stream, from the latest connection's welcome on. */
	#backlog: Arrival[] = [];
	#leaving = false;

	constructor(
		readonly entry: Entry,
		private readonly options: LinkOptions,
	) {
		this.done = new Promise((resolve) => this.#life.signal.addEventListener("abort", () => resolve()));
	}

	get ended(): boolean {
		return this.#life.signal.aborted;
	}

	get roundTripMs(): number {
		return this.#connection?.roundTripMs ?? 0;
	}

	/** Makes one attempt to connect, and waits for the match to start. Then the link runs by itself. */
	async enter(signal?: AbortSignal): Promise<this> {
		void this.#run(await this.#connect(signal));
		return this;
	}

	/** Enters with retries. */
	async reach(signal?: AbortSignal): Promise<this> {
		void this.#run(await this.#connect(signal).catch((failure) => this.#retry(failure, signal)));
		return this;
	}

	/** Hands the stream what has arrived so far, and from then on each message as it comes. */
	attach(stream: Stream): void {
		if (this.#stream) throw new TypeError("the room has a reader already: make one Session, Frames or StateSession for it");
		this.#stream = stream;
		for (const arrival of this.#backlog.splice(0)) stream.receive(...arrival);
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
		if (!this.#leaving) this.send(encode.leave());
		this.#leaving = true;
	}

	/** Ends the link, for the reason given unless the match has a result. */
	end(failure: unknown): void {
		if (this.ended) return;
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
		const retries = new Backoff(this.options.onRetry);
		for (let failure = first; ; ) {
			await retries.after(failure, signal);
			try {
				return await this.#connect(signal);
			} catch (again) {
				failure = again;
			}
			if (hasCode(failure, "unreachable") && (await this.options.isGone(signal))) throw this.#gone("the room is gone");
		}
	}

	/** Resolves when the connection has brought the start of the match. */
	async #connect(signal?: AbortSignal): Promise<Connection> {
		signal?.throwIfAborted();
		const { entry, options } = this;
		const stream = this.#stream;
		const snapshot = options.wantsSnapshot && !stream;
		const join = encode.join({ ...entry, seat: Math.max(entry.seat, 0), frames: stream?.held() ?? 0, snapshot, epoch: 0, carries: false });
		return new Promise((resolve, reject) => {
			const greeting: Arrival[] = [];
			const connection = new Connection(options.WebSocket, entry.websocket, join, (message) => {
				if (this.#handle(message)) return;
				const arrival: Arrival = [message, performance.now()];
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
			signal?.addEventListener("abort", abandon);
			this.#connection = connection;
			void connection.closed.then((reason) => {
				signal?.removeEventListener("abort", abandon);
				this.connected = false;
				reject(reason);
				this.#stream?.dropped?.();
			});
		});
	}

	/** Deals with the messages that every kind of game has. It throws for those that end the connection. */
	#handle(message: Message): boolean {
		switch (message.type) {
			case "refusal":
				throw message.code === "room_gone" ? this.#gone(message.reason) : new SkirmishError(message.code, message.reason);
			case "end":
				this.result = message.result;
				throw this.#gone("the match is over");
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

	#gone(detail: string): SkirmishError {
		this.options.onSpent();
		return new SkirmishError("room_gone", detail);
	}
}
