import { SkirmishError } from "../errors.js";
import { type OnRetry, within } from "../retry.js";

/** How long a lobby has to answer, beyond a poll's wait. */
const callTimeoutMs = 10_000;
/** The same while another lobby is left to try. */
const patienceMs = 4000;
const maxLobbies = 32;

/** Some lobbies of one store, and which of them is in use. Every call is safe to repeat, so any may go on to the next. */
export class Lobbies {
	readonly #urls: string[];
	#current: number;

	constructor(
		list: string | readonly string[],
		private readonly onRetry: OnRetry | undefined,
	) {
		const given = String(list).match(/[^\s,]+/g) ?? [""];
		const bad = given.find((url) => !/^https?:\/\/[^/]/i.test(url));
		if (bad !== undefined) throw new TypeError(`the lobby's URL is ${JSON.stringify(bad)}; it must look like http://host:port`);
		this.#urls = [...new Set(given.map((url) => url.replace(/\/+$/, "")))];
		if (this.#urls.length > maxLobbies) throw new TypeError(`there are ${this.#urls.length} lobby URLs; the limit is ${maxLobbies}`);
		this.#current = Math.floor(Math.random() * this.#urls.length); // so that a crowd spreads
	}

	/** Sends a call to each lobby at most once, from the one in use, until one gives a final answer. */
	async try<T>(waitMs: number, signal: AbortSignal | undefined, send: (url: string, signal: AbortSignal) => Promise<T>): Promise<T> {
		signal?.throwIfAborted();
		const count = this.#urls.length;
		for (let at = this.#current, left = count - 1; ; at = (at + 1) % count, left--) {
			const url = this.#urls[at] as string;
			try {
				return await within((left > 0 ? patienceMs : callTimeoutMs) + waitMs, signal, (signal) => send(url, signal));
			} catch (failure) {
				if (!isOfOneLobby(failure)) throw failure;
				// The caller's deadline counts too, or a hasty caller would never get past a hung lobby.
				const withdrawn = signal?.aborted && signal.reason?.name !== "TimeoutError";
				if (!withdrawn && this.#current === at) this.#current = (at + 1) % count;
				signal?.throwIfAborted();
				if (left === 0) throw failure;
				this.onRetry?.(failure);
			}
		}
	}
}

/** Reports whether another lobby may do better. No code means that no lobby answered, as with a proxy's page. */
function isOfOneLobby(failure: unknown): failure is SkirmishError {
	if (!(failure instanceof SkirmishError)) return false;
	return failure.code === "unreachable" || (failure.status >= 500 && ["", "unavailable", "internal"].includes(failure.code));
}
