import type { CallOptions, Http } from "./http.js";

export interface PageOptions extends CallOptions {
	/** The `next` of the page before. */
	after?: string;
	/** At most 500. The default is 50. */
	limit?: number;
}

export interface Leaderboard {
	/** Best first. */
	standings: Standing[];
	/** Missing on the last page. */
	next?: string;
	/** How many have a rating in the queue. */
	players: number;
	/** The player's own, whatever the page, if they have a rating. */
	me?: Standing;
}

export interface Standing {
	/** From 1. Ratings that round to the same hundredth share one. */
	rank: number;
	playerId: string;
	name?: string;
	rating: number;
	games: number;
	deviation?: number;
}

export interface MatchHistory {
	/** Latest first. */
	matches: PastMatch[];
	/** Missing on the last page. */
	next?: string;
}

export interface PastMatch {
	roomId: string;
	queue: string;
	/** Set for a match of a private room. */
	private?: boolean;
	outcome: "finished" | "no_show" | "void";
	endedAt: Date;
	seats: PastSeat[];
}

export interface PastSeat {
	/** It names nobody if `bot` or `erased` is set. */
	playerId: string;
	/** As it was then. */
	name?: string;
	bot?: boolean;
	erased?: boolean;
	seat: number;
	/** Only for a player who took over the seat from a leaver. */
	joinedAt?: Date;
	team: number;
	heroId: number;
	/** The team's, if the match finished. Whoever forfeited lost all the same. */
	rank?: number;
	forfeited?: boolean;
	absent?: boolean;
	/** From before the match. */
	rating: number;
	/** Missing if the seat was not rated. */
	ratingChange?: number;
	/** What the game reported of the seat. */
	data?: unknown;
}

type StandingReply = Omit<Standing, "playerId"> & { player_id: string };
type SeatReply = Omit<PastSeat, "playerId" | "heroId" | "ratingChange" | "joinedAt"> & {
	player_id: string;
	joined_at?: string;
	hero_id: number;
	rating_change?: number;
};
type MatchReply = Pick<PastMatch, "queue" | "private" | "outcome"> & { room_id: string; ended_at: string; seats: SeatReply[] };

export async function readLeaderboard(http: Http, queue: string, options: PageOptions = {}): Promise<Leaderboard> {
	type Reply = Pick<Leaderboard, "next" | "players"> & { items: StandingReply[]; me?: StandingReply };
	const { items, me, ...rest } = await readPage<Reply>(http, `/v1/leaderboards/${encodeURIComponent(queue)}`, options);
	const standing = ({ player_id, ...rest }: StandingReply): Standing => ({ playerId: player_id, ...rest });
	return { ...rest, standings: items.map(standing), me: me && standing(me) };
}

export async function readMatches(http: Http, options: PageOptions = {}): Promise<MatchHistory> {
	const { items, next } = await readPage<{ items: MatchReply[]; next?: string }>(http, "/v1/me/matches", options);
	const matches = items.map(({ room_id, queue, private: isPrivate, outcome, ended_at, seats }) => ({
		roomId: room_id,
		queue,
		private: isPrivate,
		outcome,
		endedAt: new Date(ended_at),
		seats: seats.map(({ player_id, hero_id, rating_change, joined_at, ...rest }) => ({
			...(joined_at && { joinedAt: new Date(joined_at) }),
			playerId: player_id,
			heroId: hero_id,
			ratingChange: rating_change,
			...rest,
		})),
	}));
	return { matches, next };
}

function readPage<Reply>(http: Http, path: string, { after = "", limit = 50, signal }: PageOptions): Promise<Reply> {
	return http.json("GET", `${path}?${new URLSearchParams({ after, limit: `${limit}` })}`, { signal });
}
