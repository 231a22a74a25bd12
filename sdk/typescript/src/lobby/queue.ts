import { maxRetryMs, within } from "../retry.js";
import type { CallOptions, Http, Request } from "./http.js";

const pollWaitMs = 20_000;

/** Asks for a match. */
export interface Ticket {
	queue: string;
	/** Passed to the other players. The default is 1. */
	heroId?: number;
	/** The version of the game's rules; only equal ones share a room. The default is 1. */
	logicVersion?: number;
	/** Any JSON of at most 1,024 bytes for the game, such as a loadout. Every player of the match sees it. */
	data?: unknown;
	/** Waits for people, however long, in a queue that fills seats with bots. */
	noBots?: boolean;
}

/** Where a player is. It holds no secret, so it may be logged. */
export interface Status {
	state: "idle" | "queued" | "allocating" | "matched";
	/** Grows with each change. */
	revision: number;
	/** What led to this state, such as "enqueued", "finished" or "void". */
	cause: string;
	/** Unless idle. */
	queue?: string;
	/** While queued: since when the ticket has waited, by the lobby's clock. */
	queuedAt?: Date;
	/** While queued: the largest rating gap that the ticket accepts now. */
	window?: number;
	/** While matched. */
	roomId?: string;
}

/** What opens a place in a room. */
export interface Entry {
	roomId: string;
	key: string;
	websocket: string;
	/** -1 for a spectator. */
	seat: number;
	/** The name on a spectator's pass, or empty. */
	spectator: string;
}

/** A status, and the secret that comes with a matched one. */
export interface Place {
	status: Status;
	entry?: Entry;
}

interface StatusReply extends Pick<Status, "state" | "revision" | "queue" | "window"> {
	cause?: string;
	queued_at?: string;
	room?: { id: string; seat: number; key: string; websocket: string };
}

/** The lobby's calls that answer with a status. Each makes one attempt. */
export class Queue {
	/** The key of the last seat that is over for this player. The lobby may go on showing it for a moment. */
	spentKey = "";

	constructor(readonly http: Http) {}

	enqueue({ queue, heroId = 1, logicVersion = 1, data, noBots }: Ticket, options?: CallOptions): Promise<Place> {
		return this.#call("PUT", "/v1/me/ticket", {
			...options,
			body: { queue, hero_id: heroId, logic_version: logicVersion, data, no_bots: noBots },
		});
	}

	cancel(options?: CallOptions): Promise<Place> {
		return this.#call("DELETE", "/v1/me/ticket", options);
	}

	now(options?: CallOptions): Promise<Place> {
		return this.#call("GET", "/v1/me/status", options);
	}

	/** Answers once the revision differs from `since`, or the wait is over. */
	after(since: number, { signal }: CallOptions = {}, waitMs: number = pollWaitMs): Promise<Place> {
		return this.#call("GET", `/v1/me/status?since=${since}&wait=${Math.round(waitMs)}ms`, { signal, waitMs });
	}

	/** Does not wait long for a lobby that is away, which must not keep a player from their node. */
	glance(signal?: AbortSignal): Promise<Place | undefined> {
		return within(maxRetryMs, signal, (signal) => this.now({ signal })).catch(() => undefined);
	}

	async #call(method: string, path: string, request?: Request): Promise<Place> {
		const { room, queued_at, cause = "", ...rest } = await this.http.json<StatusReply>(method, path, request);
		return {
			status: { ...rest, cause, ...(queued_at && { queuedAt: new Date(queued_at) }), ...(room && { roomId: room.id }) },
			entry: room && { roomId: room.id, key: room.key, websocket: room.websocket, seat: room.seat, spectator: "" },
		};
	}
}
