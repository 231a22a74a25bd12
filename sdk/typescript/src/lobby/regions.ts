import type { WebSocketClass } from "../room/connection.js";
import type { CallOptions, Http } from "./http.js";

/** A ping is the best of some round trips, since a busy moment can only lengthen one. */
const pingSamples = 5;
/** For all of them and the connection. A far region gets fewer. */
const pingTimeoutMs = 2000;
/** How long tickets reuse a measurement. */
const pingLifeMs = 60_000;
/** Above any limit that a queue can set. */
const unreachableMs = 10_001;

/** Round trips in milliseconds, by region. */
export type Pings = Record<string, number>;

/** What a player needs to know of a queue. */
export interface Rules {
	teams: number;
	teamSize: number;
	maxParty: number;
	/** Empty if any is allowed. */
	heroes: number[];
	/** No hero twice in a team. */
	uniqueHeroes: boolean;
	/** A team's composition. */
	roles: { name: string; count: number }[];
	regions: string[];
	/** The time to accept a room, or zero if nobody is asked. */
	readyCheckMs: number;
	/** Whether a player may open one. */
	privateRooms: boolean;
	/** Whether a single player may be given a leaver's seat in a running match. */
	backfill: boolean;
}

interface RulesReply extends Partial<Pick<Rules, "heroes" | "roles">> {
	teams: number;
	team_size: number;
	max_party: number;
	unique_heroes?: boolean;
	regions?: { name: string; ping_url?: string }[];
	ready_check_ms?: number;
	private_rooms?: boolean;
	backfill?: boolean;
}

/** Reads queues' rules, and measures the way to their regions. */
export class Regions {
	#latest: { queue: string; at: number; pings: Pings } | undefined;

	constructor(
		private readonly http: Http,
		private readonly webSocket: () => WebSocketClass,
	) {}

	async rules(queue: string, options?: CallOptions): Promise<Rules> {
		const reply = await this.#read(queue, options);
		return {
			teams: reply.teams,
			teamSize: reply.team_size,
			maxParty: reply.max_party,
			heroes: reply.heroes ?? [],
			uniqueHeroes: reply.unique_heroes ?? false,
			roles: reply.roles ?? [],
			regions: reply.regions?.map((region) => region.name) ?? [],
			readyCheckMs: reply.ready_check_ms ?? 0,
			privateRooms: reply.private_rooms ?? false,
			backfill: reply.backfill ?? false,
		};
	}

	async measure(queue: string, options?: CallOptions): Promise<Pings> {
		const { regions = [] } = await this.#read(queue, options);
		const measuring = regions.flatMap(({ name, ping_url: url }) =>
			url ? [timeEchoes(this.webSocket(), url).then((ms) => [name, ms])] : [],
		);
		const pings: Pings = Object.fromEntries(await Promise.all(measuring));
		options?.signal?.throwIfAborted();
		if (measuring.length > 0 || regions.length === 0) this.#latest = { queue, at: performance.now(), pings };
		return pings;
	}

	/** Measures, unless that was done lately. */
	async recent(queue: string, options?: CallOptions): Promise<Pings> {
		const latest = this.#latest;
		return latest?.queue === queue && performance.now() - latest.at < pingLifeMs ? latest.pings : this.measure(queue, options);
	}

	#read(queue: string, options?: CallOptions): Promise<RulesReply> {
		return this.http.json("GET", `/v1/queues/${encodeURIComponent(queue)}`, options);
	}
}

function timeEchoes(Socket: WebSocketClass, url: string): Promise<number> {
	let socket: InstanceType<WebSocketClass>;
	try {
		socket = new Socket(url);
	} catch {
		return Promise.resolve(unreachableMs); // as for ws:// from an https page
	}
	return new Promise((resolve) => {
		let [best, sentAt, samples] = [unreachableMs, 0, 0];
		const finish = (): void => {
			clearTimeout(timer);
			resolve(Math.ceil(best));
		};
		const stop = (): void => {
			finish();
			socket.close();
		};
		const send = (): void => {
			sentAt = performance.now();
			socket.send(Uint8Array.of(samples++));
		};
		const timer = setTimeout(stop, pingTimeoutMs);
		socket.binaryType = "arraybuffer";
		socket.addEventListener("open", send);
		socket.addEventListener("message", () => {
			best = Math.min(best, performance.now() - sentAt);
			if (samples < pingSamples) send();
			else stop();
		});
		socket.addEventListener("close", finish);
		socket.addEventListener("error", finish);
	});
}
