import { maxRetryMs, within } from "../retry.js";
import type { Luggage } from "../room/luggage.js";
import type { CallOptions, Http, Request } from "./http.js";
import { type Party, type PartyReply, toParty } from "./party.js";
import { type PrivateRoom, type PrivateRoomReply, toPrivateRoom } from "./private.js";
import { type ReadyCheck, type ReadyCheckReply, toReadyCheck } from "./ready.js";
import type { Pings, Regions } from "./regions.js";

/** Short enough to leave a hung lobby before a ticket or a join deadline ends. */
const pollWaitMs = 15_000;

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
	/** Never takes a leaver's seat in a running match. */
	noBackfill?: boolean;
	/** Those that the player offers, in a queue that has roles. None is any. */
	roles?: string[];
	/** For a queue that has regions. Without them, they are measured. */
	pings?: Pings;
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
	/** While queued, if the servers host only later logic versions: the player should update. */
	outdated?: boolean;
	/** While matched or resuming. */
	roomId?: string;
	/** While allocating, if the player's match was interrupted and is about to go on. */
	resuming?: boolean;
	/** While idle because a match was void: why, in words. */
	void?: string;
	/** While matched, in a queue that has roles. */
	role?: string;
	/** While matched, in a queue that has regions. */
	region?: string;
	/** While matched into a leaver's seat, in a running match that will not rate the player. */
	late?: boolean;
	/** In any state. */
	party?: Party;
	/** In any state but queued. */
	privateRoom?: PrivateRoom;
	/** While allocating, in a queue that has one. */
	readyCheck?: ReadyCheck;
	/** How long the player may not queue, after declining or missing a ready check. */
	cooldownMs?: number;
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
	late?: boolean;
	/** That of the status which showed it. */
	revision: number;
}

/** A status, and the secret that comes with a matched one. */
export interface Place {
	status: Status;
	entry?: Entry;
}

interface StatusReply extends Pick<Status, "state" | "revision" | "queue" | "window" | "outdated" | "void"> {
	resuming_room_id?: string;
	cause?: string;
	queued_at?: string;
	room?: { id: string; seat: number; key: string; websocket: string; role?: string; region?: string; late?: boolean };
	party?: PartyReply;
	private_room?: PrivateRoomReply;
	ready_check?: ReadyCheckReply;
	cooldown_ms?: number;
}

/** The lobby's calls that answer with a status. Each makes one attempt. */
export class Queue {
	/** The key of the last seat that is over for this player. The lobby may go on showing it for a moment. */
	spentKey = "";
	/**
	 * That match's last save, if the lobby had yet to count it. Should the result be lost with its node,
	 * the match is resumed from before its end, where a loser could beat a winner who has gone.
	 */
	ending: { roomId: string; luggage: Luggage; offered: boolean } | undefined;

	constructor(
		readonly http: Http,
		private readonly regions: Regions,
	) {}

	async enqueue(ticket: Ticket, options?: CallOptions): Promise<Place> {
		const body = { ...(await this.#choice(ticket, options)), queue: ticket.queue, no_bots: ticket.noBots, no_backfill: ticket.noBackfill };
		return this.call("PUT", "/v1/me/ticket", { ...options, body });
	}

	async choose(ticket: Partial<Ticket>, options?: CallOptions): Promise<Place> {
		// A missing hero is left to the lobby, which knows what teammates have taken.
		const body = { ...(await this.#choice(ticket, options)), hero_id: ticket.heroId };
		return this.call("PUT", "/v1/me/party/choice", { ...options, body });
	}

	/** Asks for the queue's regions ahead, since a browser would log the lobby's refusal as an error. */
	async #choice({ queue, heroId = 1, logicVersion = 1, data, roles, pings }: Partial<Ticket>, options?: CallOptions): Promise<object> {
		pings ??= queue ? await this.regions.recent(queue, options) : undefined;
		return { hero_id: heroId, logic_version: logicVersion, data, roles, pings };
	}

	/** Calls a route under /v1/me/party. */
	party(method: string, path: string, request?: Request): Promise<Place> {
		return this.call(method, `/v1/me/party${path}`, request);
	}

	answer(roomId: string, accept: boolean, options?: CallOptions): Promise<Place> {
		return this.call("PUT", "/v1/me/ready", { ...options, body: { room_id: roomId, accept } });
	}

	cancel(options?: CallOptions): Promise<Place> {
		return this.call("DELETE", "/v1/me/ticket", options);
	}

	now(options?: CallOptions): Promise<Place> {
		return this.call("GET", "/v1/me/status", options);
	}

	/** Answers once the revision differs from `since`, or the wait is over. */
	after(since: number, { signal }: CallOptions = {}, waitMs: number = pollWaitMs): Promise<Place> {
		return this.call("GET", `/v1/me/status?since=${since}&wait=${Math.round(waitMs)}ms`, { signal, waitMs });
	}

	/** Gets a spectator's way into a match. */
	async pass(roomId: string, options?: CallOptions): Promise<Entry> {
		type Pass = Pick<Entry, "key" | "websocket" | "spectator">;
		const { key, websocket, spectator } = await this.http.json<Pass>("POST", `/v1/rooms/${encodeURIComponent(roomId)}/spectators`, options);
		return { roomId, key, websocket, spectator, seat: -1, revision: 0 };
	}

	/** Does not wait long for a lobby that is away, which must not keep a player from their node. */
	glance(signal?: AbortSignal): Promise<Place | undefined> {
		return within(maxRetryMs, signal, (signal) => this.now({ signal })).catch(() => undefined);
	}

	async call(method: string, path: string, request?: Request): Promise<Place> {
		const {
			room,
			queued_at,
			resuming_room_id,
			party,
			private_room,
			ready_check,
			cooldown_ms,
			cause = "",
			...rest
		} = await this.http.json<StatusReply>(method, path, request);
		return {
			status: {
				...rest,
				cause,
				...(queued_at && { queuedAt: new Date(queued_at) }),
				...(resuming_room_id && { roomId: resuming_room_id, resuming: true }),
				...(room && { roomId: room.id }),
				...(room?.role && { role: room.role }),
				...(room?.region && { region: room.region }),
				...(room?.late && { late: true }),
				...(party && { party: toParty(party, this.http.playerId) }),
				...(private_room && { privateRoom: toPrivateRoom(private_room, this.http.playerId) }),
				...(ready_check && { readyCheck: toReadyCheck(ready_check) }),
				...(cooldown_ms && { cooldownMs: cooldown_ms }),
			},
			entry: room && {
				roomId: room.id,
				key: room.key,
				websocket: room.websocket,
				seat: room.seat,
				spectator: "",
				late: room.late,
				revision: rest.revision,
			},
		};
	}
}
