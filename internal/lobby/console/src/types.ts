// The answers of the operator API, as /openapi.json describes them.

export interface Page<Item> {
	items: Item[];
	next?: string;
}

export interface Summary {
	now: string;
	waiting: number;
	rooms: { unconfirmed: number; reserved: number; cancelling: number; active: number };
	unanswered: number;
	nodes: number;
	unreachable_nodes: number;
	draining_nodes: number;
	max_rooms: number;
	lobbies: number;
	differing_queues?: string[];
}

export interface Lobby {
	id: string;
	name: string;
	self?: boolean;
	started_at: string;
	heard_at: string;
	queues?: string[];
	differing?: string[];
	stranded?: boolean;
}

export interface Spread {
	min: number;
	p10: number;
	median: number;
	p90: number;
	max: number;
}

export interface Queue {
	name: string;
	game: string;
	teams: number;
	team_size: number;
	capacity: number;
	rating_system: string;
	settings?: unknown;
	bot_fill_ms?: number;
	matcher?: string;
	nodes: number;
	bot_nodes: number;
	waiting: number;
	waits?: Spread;
	matched_in?: Spread;
	matched_per_minute: number;
}

export interface Rules {
	max_party: number;
	unique_heroes?: boolean;
	roles?: { name: string; count: number }[];
	regions?: { name: string; ping_url?: string }[];
	ready_check_ms?: number;
	backfill?: boolean;
}

export type Reason = "too_few_players" | "party_sizes" | "window" | "region" | "role" | "hero" | "no_capacity" | "matchable";

export interface Version {
	logic_version: number;
	waiting: number;
	nodes: number;
}

export interface QueueDetail {
	versions: Version[];
	queue: Queue;
	rules: Rules;
	ratings: { from: number; to: number; waiting: number; matched: number }[];
	sample_ms: number;
	history: { at: string; waiting: number; matched: number; waits?: Spread; matched_in?: Spread; ratings?: Spread }[];
}

export interface Ticket {
	player_id: string;
	name?: string;
	queued_at: string;
	rating: number;
	window: number;
	hero_id: number;
	logic_version: number;
	no_bots?: boolean;
	no_backfill?: boolean;
	why?: Reason;
	party?: string[];
	roles?: string[];
	pings?: Record<string, number>;
	allowed_ping?: number;
}

export interface BattleNode {
	id: string;
	state: "accepting" | "full" | "refusing" | "draining" | "unreachable" | "stopped" | "lost";
	url: string;
	starts: number;
	heard_at: string;
	lease_ms: number;
	lease_left_ms: number;
	rooms: number;
	unanswered: number;
	active_rooms: number;
	max_rooms: number;
	region?: string;
	games?: { name: string; logic_versions: number[] | null; bots?: boolean }[];
}

export interface Seat {
	player_id: string;
	name?: string;
	bot?: boolean;
	erased?: boolean;
	seat: number;
	joined_at?: string;
	team: number;
	hero_id: number;
	rating: number;
	rating_change?: number;
	left?: boolean;
	role?: string;
	party?: number;
	ready?: boolean;
}

export interface Result {
	outcome: "finished" | "no_show" | "void";
	ranks?: number[];
	forfeited?: string[];
	absent?: string[];
	data?: unknown[];
	flags?: { player_id: string; offence: string; frame?: number }[];
	reason?: string;
}

export interface Room {
	id: string;
	state: "reserved" | "cancelling" | "active" | "finished" | "void" | "rolled_back";
	unconfirmed: boolean;
	queue: string;
	game: string;
	logic_version: number;
	rated: boolean;
	private?: boolean;
	region?: string;
	unaccepted?: boolean;
	resumes?: number;
	resuming?: boolean;
	resumable?: boolean;
	cause?: string;
	created_at: string;
	ended_at?: string;
	seats: Seat[];
	vacant?: number[];
	joining?: Seat;
	attempts: { allocation_id: string; node_id: string; at: string; end?: string }[];
	result?: Result;
	replay_bytes?: number;
}

export interface PrivateRoom {
	code: string;
	queue: string;
	teams: number;
	team_size: number;
	members: { player_id: string; name?: string; team: number }[];
	room_id?: string;
	left_ms?: number;
}

export type PlayerState = "idle" | "queued" | "allocating" | "matched";

export interface Transition {
	at: string;
	state: PlayerState;
	cause: string;
	queue?: string;
	room_id?: string;
}

export interface Player {
	player_id: string;
	name?: string;
	account?: string;
	profile?: unknown;
	state: PlayerState;
	queue?: string;
	queued_at?: string;
	room_id?: string;
	banned: boolean;
	why?: Reason;
	party?: string[];
	private_room?: PrivateRoom;
	cooldown?: { until: string; declines: number };
	disputed: number;
	ratings: Record<string, { rating: number; games: number }>;
	history: Transition[];
}

export interface Standing {
	rank: number;
	player_id: string;
	name?: string;
	rating: number;
	deviation?: number;
	games: number;
}

export interface Match {
	room_id: string;
	queue: string;
	private?: boolean;
	cause: string;
	ended_at: string;
	seats: (Seat & { rank?: number; forfeited?: boolean; flagged?: boolean })[];
}

export interface Ban {
	player_id: string;
	name?: string;
	at: string;
	reason?: string;
}

export interface Action {
	id: string;
	at: string;
	kind: string;
	reason?: string;
	player_id?: string;
	room_id?: string;
	node_id?: string;
	queue?: string;
	rating?: { from?: number; to: number };
	name?: { from: string; to: string };
}
