import { hasCode, isPassing, SkirmishError } from "../errors.js";
import { Backoff, maxRetryMs, sleep, within } from "../retry.js";
import type { Luggage } from "../room/luggage.js";
import type { Entry, Place, Queue } from "./queue.js";

/** The length of a long poll during a match, in which news is rare. */
const followWaitMs = 30_000;
/** How often a spectator, who has no status to watch, asks where the match is. */
const passEveryMs = 5000;
/** The least time between two questions by a room that is in doubt. */
const askRestMs = 2000;
/** How long a node's end waits for the lobby before the room asks whether that is there at all. */
const countPatienceMs = 500;
/** How long it waits for one that is: four times the usual lease. */
const countLimitMs = 60_000;

/** What the lobby says of a match. */
export interface Word {
	/** The way in, unless the match is between two attempts. */
	entry?: Entry;
	over?: boolean;
	/** Why the match is void. */
	void?: string;
	/** Whether its node may yet say the same. */
	byNode?: boolean;
}

/** Follows the lobby's word on a match, since it alone knows which attempt to host it counts. */
export class Whereabouts {
	word: Word;
	/** Whether the lobby has refused for good to say more. */
	refused = false;
	#revision: number;
	#unheard = false;
	#attempt = new AbortController();
	#news = new Bell();
	#doubt = new Bell();

	/** It listens until `life` aborts. */
	constructor(
		private readonly queue: Queue,
		private readonly first: Entry,
		private readonly life: AbortSignal,
	) {
		this.word = { entry: first };
		this.#revision = first.revision;
		// Both loops end by throwing, when life does.
		this.#askInDoubt().catch(() => {});
		if (!first.spectator) this.#watchStatus().catch(() => {});
	}

	/** Aborts when the lobby no longer stands by the entry of its present word. */
	get attempt(): AbortSignal {
		return this.#attempt.signal;
	}

	/** Resolves when the lobby next says something new, or fails to. */
	get news(): Promise<void> {
		return this.#news.next;
	}

	/** Asks soon. That also finds out a lobby which hangs, as a long poll takes long to. */
	doubt(): void {
		this.#doubt.ring();
	}

	/** Holds back a node's end while the lobby may yet overrule it: a node that is cut off plays on, and its result is refused. */
	async counted(attempt: AbortSignal, signal?: AbortSignal): Promise<void> {
		if (this.first.spectator) this.doubt();
		for (let waitedMs = 0; !this.word.over && !this.#unheard && !attempt.aborted && waitedMs < countLimitMs; waitedMs += countPatienceMs) {
			if (waitedMs > 0) this.doubt();
			await sleep(countPatienceMs, signal, this.news);
		}
	}

	/** Marks the seat as over for this player, though the lobby may go on showing it for a moment. */
	spend(luggage: Luggage): void {
		if (this.first.spectator) return;
		this.queue.spentKey = (this.word.entry ?? this.first).key;
		this.queue.ending = this.word.over || luggage.empty ? undefined : { roomId: this.first.roomId, luggage, offered: false };
	}

	get #listening(): boolean {
		return !this.word.over && !this.refused && !this.life.aborted;
	}

	async #watchStatus(): Promise<void> {
		const { queue, life } = this;
		for (let retries = new Backoff(queue.http.onRetry); this.#listening; ) {
			try {
				// Revision 0 is answered at once, and so shows that the lobby is back.
				this.#heedStatus(await queue.after(this.#unheard ? 0 : this.#revision, { signal: life }, followWaitMs));
				retries = new Backoff(queue.http.onRetry);
			} catch (failure) {
				this.#miss(failure);
				await retries.after(failure, life);
			}
		}
	}

	async #askInDoubt(): Promise<void> {
		const { first, life } = this;
		life.addEventListener("abort", () => this.doubt());
		for (let doubt = this.#doubt.next; ; ) {
			await (first.spectator ? sleep(passEveryMs - askRestMs, life, doubt) : doubt);
			if (!this.#listening) return;
			doubt = this.#doubt.next;
			await within(maxRetryMs, life, (signal) => this.#ask(signal)).catch((failure) => this.#miss(failure));
			await sleep(askRestMs, life);
		}
	}

	async #ask(signal: AbortSignal): Promise<void> {
		if (!this.first.spectator) return this.#heedStatus(await this.queue.now({ signal }));
		try {
			this.#heed({ entry: await this.queue.pass(this.first.roomId, { signal }) });
		} catch (failure) {
			if (hasCode(failure, "resuming")) return this.#heed({});
			if (!(failure instanceof SkirmishError)) throw failure;
			const { code, detail } = failure;
			if (isPassing(failure)) throw failure;
			// The delayed frames may still be coming.
			this.#heed({ over: true, byNode: true, void: code === "room_void" ? detail : undefined });
		}
	}

	#heedStatus({ status, entry }: Place): void {
		this.#unheard = false;
		if (status.revision < this.#revision) return;
		this.#revision = status.revision;
		this.#heed(status.roomId === this.first.roomId ? { entry } : { over: true, void: status.void, byNode: status.cause === "void" });
	}

	#heed(word: Word): void {
		const { entry, over } = this.word;
		this.#unheard = false;
		if (over || (!word.over && word.entry?.key === entry?.key && word.entry?.websocket === entry?.websocket)) return;
		this.word = word.over ? { ...word, entry } : word;
		// A node that ended the match by itself is left to say how.
		if (!word.over || (word.void && !word.byNode)) {
			const abandoned = this.#attempt;
			this.#attempt = new AbortController();
			abandoned.abort(moving());
		}
		this.#news.ring();
	}

	#miss(failure: unknown): void {
		this.#unheard = true;
		this.refused ||= failure instanceof SkirmishError && !isPassing(failure);
		this.#news.ring();
	}
}

export function moving(): SkirmishError {
	return new SkirmishError("moved", "the match is moving to another node");
}

/** Wakes those who wait for its next ring. */
class Bell {
	#resolve = (): void => {};
	next: Promise<void> = this.#arm();

	ring(): void {
		this.#resolve();
		this.next = this.#arm();
	}

	#arm(): Promise<void> {
		return new Promise((resolve) => {
			this.#resolve = resolve;
		});
	}
}
