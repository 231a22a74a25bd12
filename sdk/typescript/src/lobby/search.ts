import { hasCode, SkirmishError } from "../errors.js";
import { Backoff, within } from "../retry.js";
import type { Room } from "../room/room.js";
import type { CallOptions } from "./http.js";
import { checkMember } from "./private.js";
import type { Entry, Place, Queue, Status, Ticket } from "./queue.js";
import { type OnReadyCheck, Prompt } from "./ready.js";

/** How long an aborted search tries to cancel its ticket. One that it misses expires. */
const cancelGraceMs = 3000;
/** How many rooms in a row a search may fail to reach. Each one keeps other players waiting. */
const maxNoShows = 3;
/** How many may be void before they start, as when the game fails to. */
const maxVoids = 3;
/** A widening window ends no poll, so a search that shows its status polls this often. */
const shownPollMs = 2500;
/** The causes after which a search does not queue again. */
const endings: Record<string, string | undefined> = {
	cancelled: "the ticket was cancelled",
	party_changed: "the party gained or lost a member",
	party_withdrawn: "another member of the party dropped out of its ticket",
	declined: "the player declined the room",
	not_ready: "the player did not accept the room in time",
};

export interface PlayOptions extends CallOptions {
	/** Told each change of status, a wider window included. */
	onStatus?: (status: Status) => void;
	/** Asks the player, in a queue that has a ready check. Without it, every room is accepted at once. */
	onReadyCheck?: OnReadyCheck;
}

/** One call of `play`: from wherever the player is, into a match that has started. Without a ticket, it waits for a private room's. */
export class Search {
	#place: Place = { status: { state: "idle", revision: -1, cause: "" } };
	#enqueued = false;
	/** Whether the ticket is another player's to queue. */
	#following = false;
	#unreachable: unknown;
	#noShows = 0;
	#voids = 0;
	readonly #joins: Backoff;
	readonly #prompt: Prompt;

	constructor(
		private readonly queue: Queue,
		private readonly ticket: Ticket | undefined,
		private readonly options: PlayOptions,
		private readonly enter: (entry: Entry) => Promise<Room>,
	) {
		this.#joins = new Backoff(queue.http.onRetry);
		this.#prompt = new Prompt(options.onReadyCheck ?? (() => true), (roomId, accept, signal) =>
			queue.http.insist(() => queue.answer(roomId, accept, { signal }), signal),
		);
	}

	async run(): Promise<Room> {
		const { signal } = this.options;
		try {
			// Asking first spares a player who is in a match the refusal, which a browser logs as an error.
			this.#place = await this.queue.http.insist(() => this.queue.now({ signal }), signal);
			if (this.#place.status.state !== "idle" || !this.ticket) this.#tell();
			for (;;) {
				const room = await (this.ticket ? this.#step(this.ticket) : this.#awaitHost());
				if (room) return room;
			}
		} catch (error) {
			this.#prompt.follow(undefined);
			if (this.ticket && signal?.aborted && this.queue.http.loggedIn) await this.#withdraw();
			throw error;
		}
	}

	async #awaitHost(): Promise<Room | undefined> {
		const { status, entry } = this.#place;
		if (status.state === "idle" && this.#voids >= maxVoids) {
			throw new SkirmishError("void", `${this.#voids} rooms in a row were void before they started; the node's log says why`);
		}
		if (entry && entry.key !== this.queue.spentKey) return this.#join(entry);
		checkMember(status);
		await this.#update(() => this.queue.after(status.revision, this.options));
		return undefined;
	}

	async #step(ticket: Ticket): Promise<Room | undefined> {
		const { status, entry } = this.#place;
		const { signal, onStatus } = this.options;
		this.#prompt.follow(status.readyCheck);
		this.#enqueued ||= (this.#following && status.state !== "idle") || status.readyCheck !== undefined;
		const leaderless = this.#following && status.party?.leading !== false;
		if (status.state === "idle" && (this.#enqueued || leaderless)) {
			const cause = leaderless ? "party_changed" : status.cause === "erased" ? "cancelled" : status.cause;
			if (endings[cause]) throw new SkirmishError(cause, endings[cause]);
		}
		if (status.state === "idle" && this.#noShows >= maxNoShows) {
			const cause = this.#unreachable;
			const why = cause instanceof SkirmishError ? `, because ${cause.detail}` : "";
			throw new SkirmishError("unreachable", `missed ${this.#noShows} rooms in a row${why}`, { cause });
		}
		if (entry && entry.key !== this.queue.spentKey) return this.#join(entry);
		if (!this.#following && (status.state === "idle" || (status.state === "queued" && !this.#enqueued)))
			await this.#update(() => this.#enqueue(ticket));
		else await this.#update(() => this.queue.after(status.revision, { signal }, onStatus && shownPollMs));
		return undefined;
	}

	async #enqueue(ticket: Ticket): Promise<Place> {
		const { signal } = this.options;
		this.#enqueued = false;
		const follows = this.#place.status.party?.leading === false;
		try {
			const place = await (follows ? this.queue.choose(ticket, { signal }) : this.queue.enqueue(ticket, { signal }));
			[this.#following, this.#enqueued] = [follows, !follows];
			return place;
		} catch (error) {
			// Or the party would be matched with a member who has gone.
			if (follows && hasCode(error, "rules_not_met", "invalid_request")) await this.#withdraw();
			if (!hasCode(error, "in_room", "not_leader", "no_party")) throw error;
			const place = await this.queue.now({ signal });
			// Another member has yet to come out of their room.
			if (place.status.state === "idle" && place.status.party?.leading) await this.#joins.wait(signal);
			return place;
		}
	}

	async #update(call: () => Promise<Place>): Promise<void> {
		const before = this.#place.status;
		this.#place = await this.queue.http.insist(call, this.options.signal);
		const { status } = this.#place;
		const moved = status.revision !== before.revision || status.state !== before.state;
		if (moved && status.cause === "no_show" && this.#unreachable) this.#noShows++;
		if (moved && status.cause === "void") this.#voids++;
		if (moved || status.window !== before.window || status.outdated !== before.outdated) this.#tell();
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

	/** If a room is being found already and can no longer be declined, the player becomes its no-show. */
	async #withdraw(): Promise<void> {
		const cancel = async (signal: AbortSignal): Promise<void> => {
			let check = this.#place.status.readyCheck;
			if (!check) {
				try {
					await this.queue.http.insist(() => this.queue.cancel({ signal }), signal);
				} catch {
					check = (await this.queue.now({ signal })).status.readyCheck;
				}
			}
			if (check) await this.queue.answer(check.roomId, false, { signal }).catch(() => this.queue.cancel({ signal }));
		};
		await within(cancelGraceMs, undefined, cancel).catch(() => undefined);
	}
}
