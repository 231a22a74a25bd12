import { hasCode, SkirmishError } from "../errors.js";
import { Backoff, within } from "../retry.js";
import type { Room } from "../room/room.js";
import type { CallOptions } from "./http.js";
import type { Entry, Place, Queue, Status, Ticket } from "./queue.js";

/** How long an aborted search tries to cancel its ticket. One that it misses expires. */
const cancelGraceMs = 3000;
/** How many rooms in a row a search may fail to reach. Each one keeps other players waiting. */
const maxNoShows = 3;
/** A widening window ends no poll, so a search that shows its status polls this often. */
const shownPollMs = 2500;

export interface PlayOptions extends CallOptions {
	/** Told each change of status, a wider window included. */
	onStatus?: (status: Status) => void;
}

/** One call of `play`: from wherever the player is, into a match that has started. */
export class Search {
	#place: Place = { status: { state: "idle", revision: -1, cause: "" } };
	#enqueued = false;
	#unreachable: unknown;
	#noShows = 0;
	readonly #joins: Backoff;

	constructor(
		private readonly queue: Queue,
		private readonly ticket: Ticket,
		private readonly options: PlayOptions,
		private readonly enter: (entry: Entry) => Promise<Room>,
	) {
		this.#joins = new Backoff(queue.http.onRetry);
	}

	async run(): Promise<Room> {
		const { signal } = this.options;
		try {
			// Asking first spares a player who is in a match the refusal, which a browser logs as an error.
			this.#place = await this.queue.http.insist(() => this.queue.now({ signal }), signal);
			if (this.#place.status.state !== "idle") this.#tell();
			for (;;) {
				const room = await this.#step();
				if (room) return room;
			}
		} catch (error) {
			if (signal?.aborted && this.queue.http.loggedIn) await this.#withdraw();
			throw error;
		}
	}

	async #step(): Promise<Room | undefined> {
		const { status, entry } = this.#place;
		const { signal, onStatus } = this.options;
		if (status.state === "idle" && this.#enqueued && (status.cause === "cancelled" || status.cause === "erased")) {
			throw new SkirmishError("cancelled", "the ticket was cancelled");
		}
		if (status.state === "idle" && this.#noShows >= maxNoShows) {
			throw new SkirmishError("unreachable", `missed ${this.#noShows} rooms in a row`, { cause: this.#unreachable });
		}
		if (entry && entry.key !== this.queue.spentKey) return this.#join(entry);
		if (status.state === "idle" || (status.state === "queued" && !this.#enqueued)) await this.#update(() => this.#enqueue());
		else await this.#update(() => this.queue.after(status.revision, { signal }, onStatus && shownPollMs));
		return undefined;
	}

	async #enqueue(): Promise<Place> {
		const { signal } = this.options;
		this.#enqueued = false;
		try {
			const place = await this.queue.enqueue(this.ticket, { signal });
			this.#enqueued = true;
			return place;
		} catch (error) {
			if (hasCode(error, "in_room")) return this.queue.now({ signal });
			throw error;
		}
	}

	async #update(call: () => Promise<Place>): Promise<void> {
		const before = this.#place.status;
		this.#place = await this.queue.http.insist(call, this.options.signal);
		const { status } = this.#place;
		const moved = status.revision !== before.revision || status.state !== before.state;
		if (moved && status.cause === "no_show" && this.#unreachable) this.#noShows++;
		if (moved || status.window !== before.window) this.#tell();
	}

	#tell(): void {
		if (this.#place.entry?.key !== this.queue.spentKey) this.options.onStatus?.(this.#place.status);
	}

	/** Tries once. Without a room, the search goes on. */
	async #join(entry: Entry): Promise<Room | undefined> {
		try {
			return await this.enter(entry);
		} catch (failure) {
			const over = hasCode(failure, "room_gone");
			this.#unreachable = over ? undefined : failure;
			if (over) {
				this.#noShows = 0;
				return undefined;
			}
			await this.#joins.after(failure, this.options.signal);
			const place = await this.queue.glance(this.options.signal);
			if (place) await this.#update(async () => place);
			return undefined;
		}
	}

	/** If a room is being found already this fails, and the player becomes its no-show. */
	async #withdraw(): Promise<void> {
		const cancel = (signal: AbortSignal): Promise<Place> => this.queue.http.insist(() => this.queue.cancel({ signal }), signal);
		await within(cancelGraceMs, undefined, cancel).catch(() => undefined);
	}
}
