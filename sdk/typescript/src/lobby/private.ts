import { SkirmishError } from "../errors.js";
import type { CallOptions } from "./http.js";
import { type PartyMember, type PartyReply, toMember } from "./party.js";
import type { Place, Queue, Status, Ticket } from "./queue.js";
import type { Regions } from "./regions.js";

const path = "/v1/me/private-room";

/** The causes that leave a player outside their private room. */
const dismissals: Record<string, string | undefined> = {
	private_kicked: "the host kicked the player",
	private_expired: "the private room went unused for too long",
	private_closed: "an operator closed the private room",
	no_show: "the player did not reach the match in time",
};

/** Players who have gathered by a code. They are idle until the host starts a match, which is unrated. */
export interface PrivateRoom {
	/** Lets anyone join. It changes when a member is kicked. */
	code: string;
	queue: string;
	teams: number;
	teamSize: number;
	/** In the order of joining. The first is the host. */
	members: PrivateMember[];
	/** Whether this player is the host. */
	hosting: boolean;
	/** During a match. */
	roomId?: string;
	/** Between matches: the time until it closes, unless something changes. */
	leftMs?: number;
}

export interface PrivateMember extends PartyMember {
	team: number;
}

export interface StartOptions extends CallOptions {
	/** Gives the empty seats to the game's bot. */
	bots?: boolean;
}

export interface PrivateRoomReply extends Pick<PrivateRoom, "code" | "queue" | "teams"> {
	team_size: number;
	members: (PartyReply["members"][number] & { team: number })[];
	room_id?: string;
	left_ms?: number;
}

export function toPrivateRoom(
	{ team_size, members, room_id, left_ms, ...rest }: PrivateRoomReply,
	playerId: string | undefined,
): PrivateRoom {
	return {
		...rest,
		teamSize: team_size,
		members: members.map((member) => ({ ...toMember(member), team: member.team })),
		hosting: members[0]?.player_id === playerId,
		...(room_id ? { roomId: room_id } : { leftMs: left_ms ?? 0 }),
	};
}

/** Throws unless the player is in a private room, or on the way to its match. */
export function checkMember({ privateRoom, cause }: Status): void {
	if (privateRoom || cause === "private_started") return;
	const detail = dismissals[cause];
	throw new SkirmishError(detail ? cause : "not_member", detail ?? "the player is in no private room");
}

/** The lobby's calls about the player's private room. */
export class PrivateRooms {
	constructor(
		private readonly queue: Queue,
		private readonly regions: Regions,
	) {}

	async host({ logicVersion = 1, ...ticket }: Ticket, options?: CallOptions): Promise<Place> {
		const body = { ...(await this.#choice({ ...ticket, logicVersion }, options)), queue: ticket.queue };
		return this.queue.call("POST", path, { ...options, body });
	}

	/** Only the answer says which queue's regions to measure. */
	async join(code: string, { logicVersion = 1, ...ticket }: Partial<Ticket>, options?: CallOptions): Promise<Place> {
		const body = { ...(await this.#choice({ ...ticket, logicVersion, queue: undefined })), code };
		const place = await this.queue.call("PUT", path, { ...options, body });
		const room = place.status.privateRoom;
		const pings = room && !ticket.pings && (await this.regions.recent(room.queue, options));
		return pings && Object.keys(pings).length > 0 ? this.choose({ ...ticket, pings }, options) : place;
	}

	async choose(ticket: Partial<Ticket>, options?: CallOptions): Promise<Place> {
		return this.queue.call("PUT", `${path}/choice`, { ...options, body: await this.#choice(ticket, options) });
	}

	setTeam(playerId: string, team: number, options?: CallOptions): Promise<Place> {
		return this.queue.call("PUT", `${path}/members/${encodeURIComponent(playerId)}/team`, { ...options, body: { team } });
	}

	kick(playerId: string, options?: CallOptions): Promise<Place> {
		return this.queue.call("DELETE", `${path}/members/${encodeURIComponent(playerId)}`, options);
	}

	leave(options?: CallOptions): Promise<Place> {
		return this.queue.call("DELETE", path, options);
	}

	async start({ bots, signal }: StartOptions = {}): Promise<Place> {
		for (;;) {
			const place = await this.queue.call("POST", `${path}/start`, { signal, body: { bots } });
			if (place.entry?.key !== this.queue.spentKey) return place;
			// The lobby has yet to hear that the last match is over, and took this for a repeat.
			await this.queue.after(place.status.revision, { signal });
		}
	}

	async #choice({ queue, heroId, logicVersion, data, roles, pings }: Partial<Ticket>, options?: CallOptions): Promise<object> {
		pings ??= queue ? await this.regions.recent(queue, options) : undefined;
		return { hero_id: heroId, logic_version: logicVersion, data, roles, pings };
	}
}
