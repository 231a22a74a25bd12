import type { CallOptions, Http } from "./http.js";

export interface Player {
	id: string;
	/** The display name, once there is one. */
	name?: string;
	/** The subject of the studio's token, for a player who logged in with one. */
	account?: string;
	/** The operator's JSON about the player. */
	profile?: unknown;
	/** By queue. A queue not yet played is missing. */
	ratings: Record<string, Rating | undefined>;
	/** In how many matches the player was flagged. */
	disputed: number;
}

export interface Rating {
	rating: number;
	games: number;
	/** Under Glicko-2 and OpenSkill: how unsure the rating is. */
	deviation?: number;
}

type Me = { player_id: string } & Omit<Player, "id">;

export async function readPlayer(http: Http, options?: CallOptions): Promise<Player> {
	return toPlayer(await http.json<Me>("GET", "/v1/me", options));
}

export async function setName(http: Http, name: string, options?: CallOptions): Promise<Player> {
	return toPlayer(await http.json<Me>("PUT", "/v1/me/name", { ...options, body: { name } }));
}

function toPlayer({ player_id, ...rest }: Me): Player {
	return { id: player_id, ...rest };
}
