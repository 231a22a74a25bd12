import { SkirmishError } from "../errors.js";
import { toUtf8 } from "../wire/bytes.js";
import * as encode from "../wire/encode.js";
import type { Audience, Message } from "../wire/messages.js";
import type { Link } from "./link.js";

/** The most bytes of UTF-8 in a line of chat. */
export const maxChat = 512;
/** More lines than a chat window shows. Beyond it the oldest go. */
const maxUnheard = 256;
/** How many lines wait for a connection: more than a room takes at once. */
const maxUnsaid = 16;

/** A line of chat, with the node's listed words masked, or the news that one of this player's went to nobody. */
export type ChatLine = { seat: number; to: Audience; text: string; refused?: undefined } | { refused: SkirmishError };

export class Chat {
	readonly #listeners = new Set<(line: ChatLine) => void>();
	#unheard: ChatLine[] = [];
	readonly #unsaid: Uint8Array[] = [];

	constructor(private readonly link: Link) {}

	say(text: string, to: Audience): void {
		const fault = findFault(text, to);
		if (fault) throw new SkirmishError("invalid_chat", fault);
		this.link.checkPlaying();
		if (this.#unsaid.length === maxUnsaid) throw new SkirmishError("rate_limited", "too many lines are waiting to be sent");
		this.#unsaid.push(encode.say(to, text));
		this.flush();
	}

	flush(): void {
		if (this.link.connected) for (const line of this.#unsaid.splice(0)) this.link.send(line);
	}

	listen(listener: (line: ChatLine) => void): () => void {
		this.#listeners.add(listener);
		for (const line of this.#unheard.splice(0)) listener(line);
		return () => this.#listeners.delete(listener);
	}

	hear(message: Extract<Message, { type: "chat" | "chat_refusal" }>): void {
		const line: ChatLine =
			message.type === "chat"
				? { seat: message.seat, to: message.to, text: message.text }
				: { refused: new SkirmishError(message.code, message.reason, { retryAfterMs: message.waitMs }) };
		if (this.#listeners.size === 0) this.#unheard = [...this.#unheard, line].slice(-maxUnheard);
		// Apart from the socket's handler, so that a listener which throws does not end the match.
		for (const listener of this.#listeners) queueMicrotask(() => listener(line));
	}
}

function findFault(text: string, to: string): string | undefined {
	const size = toUtf8(text).length;
	if (to !== "all" && to !== "team") return `the audience is ${JSON.stringify(to)}; it must be "all" or "team"`;
	if (size > maxChat) return `the line has ${size} bytes; the limit is ${maxChat}`;
	if (/^\p{White_Space}*$/u.test(text)) return "the line is blank";
	if (/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/u.test(text)) return "the line has a control character or half a character";
	return undefined;
}
