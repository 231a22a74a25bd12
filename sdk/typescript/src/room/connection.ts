import { SkirmishError } from "../errors.js";
import { decode } from "../wire/decode.js";
import * as encode from "../wire/encode.js";
import type { Message } from "../wire/messages.js";

const pingEveryMs = 1000;
/**
 * After this many pings with nothing heard, the connection counts as dead. That leaves most of the time that a player
 * may be away. Counting pings, not seconds, keeps a page that was frozen from blaming the network.
 */
const maxSilentPings = 8;
/** The round trip is the median of this many, since a busy page delays some. */
const roundTripSamples = 5;

/** The part of the standard WebSocket that the SDK uses. */
export type WebSocketClass = new (
	url: string,
) => {
	binaryType: string;
	readonly readyState: number;
	send(data: Uint8Array<ArrayBuffer>): void;
	close(): void;
	addEventListener(type: "open" | "close" | "error", listener: () => void): void;
	addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
};

/** One WebSocket to a node. It sends the Join, measures the round trip and notices silence. */
export class Connection {
	/** Resolves with the reason once nothing more will be received. */
	readonly closed: Promise<unknown>;
	readonly #socket: InstanceType<WebSocketClass>;
	readonly #pinger = setInterval(() => this.#ping(), pingEveryMs);
	#resolve: ((reason: unknown) => void) | undefined;
	#silentPings = 0;
	#roundTripsMs: number[] = [];

	/** Whatever `receive` throws closes the connection. */
	constructor(Socket: WebSocketClass, url: string, join: Uint8Array, receive: (message: Message) => void) {
		this.closed = new Promise((resolve) => {
			this.#resolve = resolve;
		});
		try {
			this.#socket = new Socket(url);
		} catch (cause) {
			clearInterval(this.#pinger);
			const mixed = globalThis.location?.protocol === "https:" && url.startsWith("ws:");
			const why = mixed ? "a page on HTTPS needs wss://, which the node gives with --tls-cert or --websocket-url" : cause;
			throw new SkirmishError("no_transport", `cannot open the node's WebSocket ${JSON.stringify(url)}: ${why}`, { cause });
		}
		this.#socket.binaryType = "arraybuffer";
		// A browser does not tell a page that its origin was refused.
		let hint = globalThis.location ? `: the node is out of reach, or its --allow-origin lacks ${location.origin}` : "";
		this.#socket.addEventListener("open", () => {
			hint = "";
			this.send(join);
			this.#ping();
		});
		this.#socket.addEventListener("message", ({ data }) => this.#read(data, receive));
		for (const type of ["close", "error"] as const) {
			this.#socket.addEventListener(type, () => this.close(new SkirmishError("unreachable", `the connection to ${url} failed${hint}`)));
		}
	}

	/** Zero until it is known. */
	get roundTripMs(): number {
		return [...this.#roundTripsMs].sort((a, b) => a - b)[(this.#roundTripsMs.length - 1) >> 1] ?? 0;
	}

	/** Drops the message unless the socket is open. */
	send(message: Uint8Array): void {
		if (this.#resolve && this.#socket.readyState === 1) this.#socket.send(message as Uint8Array<ArrayBuffer>);
	}

	/** What was sent before still goes out. */
	close(reason: unknown): void {
		if (!this.#resolve) return;
		this.#resolve(reason);
		this.#resolve = undefined;
		clearInterval(this.#pinger);
		this.#socket.close();
	}

	#read(data: unknown, receive: (message: Message) => void): void {
		if (!this.#resolve) return;
		this.#silentPings = 0;
		try {
			if (typeof data === "string") throw new SkirmishError("malformed", "room messages are binary, not text");
			const message = decode(new Uint8Array(data as ArrayBuffer));
			if (message?.type === "pong") {
				this.#roundTripsMs = [...this.#roundTripsMs, ((microseconds() - message.token) >>> 0) / 1000].slice(-roundTripSamples);
			} else if (message) {
				receive(message);
			}
		} catch (reason) {
			this.close(reason);
		}
	}

	#ping(): void {
		if (++this.#silentPings > maxSilentPings) this.close(new SkirmishError("unreachable", "the node fell silent"));
		this.send(encode.ping(microseconds()));
	}
}

function microseconds(): number {
	return (performance.now() * 1000) >>> 0;
}
