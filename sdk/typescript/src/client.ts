import { hasCode, SkirmishError } from "./errors.js";
import { type CallOptions, Http } from "./lobby/http.js";
import { Lobbies } from "./lobby/lobbies.js";
import { type Player, readPlayer, setName } from "./lobby/player.js";
import { PrivateRooms, type StartOptions } from "./lobby/private.js";
import { type Entry, Queue, type Status, type Ticket } from "./lobby/queue.js";
import { type Leaderboard, type MatchHistory, type PageOptions, readLeaderboard, readMatches } from "./lobby/records.js";
import { type Pings, Regions, type Rules } from "./lobby/regions.js";
import { type PlayOptions, Search } from "./lobby/search.js";
import { Backoff } from "./retry.js";
import type { WebSocketClass } from "./room/connection.js";
import { Link } from "./room/link.js";
import { Room } from "./room/room.js";

/** Lets the largest replay through at 256 KiB a second. */
const downloadMs = 120_000;

export interface ClientOptions {
	/**
	 * The URL of the lobby's player listener, or those of several lobbies of one store: a call moves on
	 * from one that fails. In a browser the default is the page's origin.
	 */
	lobby?: string | readonly string[];
	/** A secret of 16 to 128 characters that stands for the player: see {@link newDeviceId}. Without it, each client is a new player. */
	deviceId?: string;
	/** Returns a current JWT of the studio's own accounts, in place of `deviceId`. It is called for each login. */
	token?: () => string | Promise<string>;
	/** For a runtime that has none, such as Node 20: the class that the `ws` package exports will do. */
	WebSocket?: WebSocketClass;
	/** Makes a restarted player get every frame, where the game offers a snapshot. */
	fromFirstFrame?: boolean;
	/** Told each failure that the client is about to retry. */
	onRetry?: (failure: SkirmishError) => void;
}

/** Makes a device id. Keep it, since it is the player's only credential. */
export function newDeviceId(): string {
	return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * One player. Its methods log in when they need to. `play`, `rejoin` and a room's
 * methods retry through outages; the others try each lobby once.
 */
export class Client {
	readonly #options: ClientOptions;
	readonly #http: Http;
	readonly #regions: Regions;
	readonly #queue: Queue;
	readonly #private: PrivateRooms;

	constructor(options: ClientOptions = {}) {
		const lobbies = new Lobbies(options.lobby ?? globalThis.location?.origin ?? "", options.onRetry);
		this.#options = options;
		this.#http = new Http(lobbies, options.token ?? options.deviceId ?? newDeviceId(), options.onRetry);
		this.#regions = new Regions(this.#http, () => this.#webSocket());
		this.#queue = new Queue(this.#http, this.#regions);
		this.#private = new PrivateRooms(this.#queue, this.#regions);
	}

	/** Gets a new token and returns the player's id. */
	login(options?: CallOptions): Promise<string> {
		return this.#http.login(options);
	}

	me(options?: CallOptions): Promise<Player> {
		return readPlayer(this.#http, options);
	}

	/** Sets the display name, of up to 32 characters. It fails with `name_not_allowed` or `invalid_request`. */
	setName(name: string, options?: CallOptions): Promise<Player> {
		return setName(this.#http, name, options);
	}

	/** Reads a page of a queue's ratings, and the player's own rank. It fails with `unknown_queue`. */
	leaderboard(queue: string, options?: PageOptions): Promise<Leaderboard> {
		return readLeaderboard(this.#http, queue, options);
	}

	/** Reads a page of the player's ended matches. */
	matches(options?: PageOptions): Promise<MatchHistory> {
		return readMatches(this.#http, options);
	}

	/** Queues the player, or refreshes their ticket. It ends unless they go on polling, as `play` does. */
	async enqueue(ticket: Ticket, options?: CallOptions): Promise<Status> {
		return (await this.#queue.enqueue(ticket, options)).status;
	}

	/** Takes the player out of the queue. Once a room is being found for them it fails with `in_room`. */
	async cancel(options?: CallOptions): Promise<Status> {
		return (await this.#queue.cancel(options)).status;
	}

	rules(queue: string, options?: CallOptions): Promise<Rules> {
		return this.#regions.rules(queue, options);
	}

	/** Times the way to each of a queue's regions, in two seconds at most. One without a node is left out; one that does not answer gets 10,001. */
	measurePings(queue: string, options?: CallOptions): Promise<Pings> {
		return this.#regions.measure(queue, options);
	}

	/** Makes the player the leader of a new party, unless they are in one. The status has its code. */
	async createParty(options?: CallOptions): Promise<Status> {
		return (await this.#queue.party("POST", "", options)).status;
	}

	/** Takes the code as a person typed it. It fails with `unknown_party`, `party_full` or `rate_limited`. */
	async joinParty(code: string, options?: CallOptions): Promise<Status> {
		return (await this.#queue.party("PUT", "", { ...options, body: { code } })).status;
	}

	/** Takes the player out of their party, if they have one. That ends its ticket. */
	async leaveParty(options?: CallOptions): Promise<Status> {
		return (await this.#queue.party("DELETE", "", options)).status;
	}

	/** Takes a member out of the party that the player leads. */
	async kick(playerId: string, options?: CallOptions): Promise<Status> {
		return (await this.#queue.party("DELETE", `/members/${encodeURIComponent(playerId)}`, options)).status;
	}

	/** Sets the player's part of their party's tickets, as `play` does for a member. `queue` says only where to measure pings. */
	async choose(ticket: Partial<Ticket>, options?: CallOptions): Promise<Status> {
		return (await this.#queue.choose(ticket, options)).status;
	}

	/** Opens a private room for the ticket's queue. The status has its code. Without `heroId`, the lobby chooses one. */
	async hostPrivate(ticket: Ticket, options?: CallOptions): Promise<Status> {
		return (await this.#private.host(ticket, options)).status;
	}

	/** Takes the code as a person typed it. It fails with `unknown_private_room`, `private_room_full` or `rate_limited`. */
	async joinPrivate(code: string, ticket: Partial<Ticket> = {}, options?: CallOptions): Promise<Status> {
		return (await this.#private.join(code, ticket, options)).status;
	}

	/** Replaces the player's hero, roles, pings and data for the next private match. `queue` says only where to measure pings. */
	async choosePrivate(ticket: Partial<Ticket>, options?: CallOptions): Promise<Status> {
		return (await this.#private.choose(ticket, options)).status;
	}

	/** Moves the player, or as the host any member of their private room, to a team that counts from 0. */
	async setTeam(playerId: string, team: number, options?: CallOptions): Promise<Status> {
		return (await this.#private.setTeam(playerId, team, options)).status;
	}

	async leavePrivate(options?: CallOptions): Promise<Status> {
		return (await this.#private.leave(options)).status;
	}

	/** Takes a member out of the private room that the player hosts. */
	async kickPrivate(playerId: string, options?: CallOptions): Promise<Status> {
		return (await this.#private.kick(playerId, options)).status;
	}

	/** Starts a match of the private room that the player hosts. It fails with `rules_not_met` if the teams are not ready, or `no_capacity`. */
	async startPrivate(options?: StartOptions): Promise<Status> {
		return (await this.#private.start(options)).status;
	}

	/** Accepts or declines a ready check, as `play` does. Once it is over, this fails with `no_ready_check`. */
	async answer(roomId: string, accept: boolean, options?: CallOptions): Promise<Status> {
		return (await this.#queue.answer(roomId, accept, options)).status;
	}

	async status(options?: CallOptions): Promise<Status> {
		return (await this.#queue.now(options)).status;
	}

	/** Returns the status once its revision differs from `since`, or after 15 seconds. */
	async waitStatus(since: number, options?: CallOptions): Promise<Status> {
		return (await this.#queue.after(since, options)).status;
	}

	/**
	 * Takes the player from wherever they are into a match that has started. It queues again if the
	 * ticket expires or the room falls through. A player who is in a match returns to it, whatever the ticket asks for.
	 *
	 * In a party, every member calls it: the leader's call queues them all, and the others' wait for that. It fails with
	 * `party_changed` or `party_withdrawn` if the party's ticket ends, and with `declined` or `not_ready` after a ready check.
	 *
	 * The signal cancels the ticket, or declines its ready check. It has no effect on a room that was returned.
	 */
	play(ticket: Ticket, options: PlayOptions = {}): Promise<Room> {
		return this.#search(ticket, options);
	}

	/**
	 * Waits for the host to start, and enters the match. Every member calls it, the host too. It never queues, and waits on
	 * if a start falls through. Once the player is in no private room it fails, with `private_kicked`, `private_expired`,
	 * `private_closed`, `no_show` or else `not_member`. The signal leaves the player in the private room.
	 */
	playPrivate(options: Omit<PlayOptions, "onReadyCheck"> = {}): Promise<Room> {
		return this.#search(undefined, options);
	}

	async #search(ticket: Ticket | undefined, options: PlayOptions): Promise<Room> {
		this.#webSocket(); // fail before anybody is kept waiting
		const enter = async (entry: Entry): Promise<Room> => this.#room(await this.#link(entry).enter(options.signal));
		return new Search(this.#queue, ticket, options, enter).run();
	}

	/** Returns to the match that the player is in, if any, as after a reload. It never queues. */
	async rejoin({ signal }: CallOptions = {}): Promise<Room | undefined> {
		let { entry, status } = await this.#http.insist(() => this.#queue.now({ signal }), signal);
		while (status.resuming) ({ entry, status } = await this.#http.insist(() => this.#queue.after(status.revision, { signal }), signal));
		if (!entry || entry.key === this.#queue.spentKey) return undefined;
		try {
			return this.#room(await this.#link(entry).reach(signal));
		} catch (error) {
			if (hasCode(error, "room_gone")) return undefined;
			throw error;
		}
	}

	/** Joins a running match as a spectator. It fails with `unknown_room`, `not_watchable` or `full`. */
	async watch(roomId: string, { signal }: CallOptions = {}): Promise<Room> {
		for (const retries = new Backoff(this.#options.onRetry); ; ) {
			try {
				return this.#room(await this.#link(await this.#queue.pass(roomId, { signal })).reach(signal));
			} catch (failure) {
				if (!hasCode(failure, "resuming")) throw failure;
				await retries.after(failure, signal);
			}
		}
	}

	/** Downloads the replay file of a match that the player was in, for `parseReplay`. Until it is there, this fails with `no_replay`. */
	replay(roomId: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
		return this.#http.bytes("GET", `/v1/rooms/${encodeURIComponent(roomId)}/replay`, { signal, waitMs: downloadMs });
	}

	#link(entry: Entry): Link {
		return new Link(entry, this.#queue, { WebSocket: this.#webSocket(), wantsSnapshot: !this.#options.fromFirstFrame });
	}

	#room(link: Link): Room {
		return new Room(link, this.#queue);
	}

	#webSocket(): WebSocketClass {
		const found = this.#options.WebSocket ?? globalThis.WebSocket;
		if (found) return found;
		const remedy = "use Node 22 or later, run Node 20 with --experimental-websocket, or pass the client a WebSocket option";
		throw new SkirmishError("no_websocket", `this runtime has no WebSocket: ${remedy}`);
	}
}
