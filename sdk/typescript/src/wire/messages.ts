// What a room sends. In each list of names, a name's index is its number on the wire.

export const modes = [undefined, "relay", "verified", "state_sync"] as const;
export const eventKinds = [undefined, "input", "away", "back", "forfeit", "bot_in", "bot_out", "bot_input", "desync"] as const;
export const outcomes = [undefined, "finished", "no_show", "void", "left"] as const;
export const offences = [undefined, "desync", "false_result", "no_majority"] as const;
export const refusalCodes = [undefined, "room_gone", "bad_version", "malformed", "replaced", "flooded", "full", "moved"] as const;
export const chatCodes = [undefined, "rate_limited", "invalid_chat"] as const;
export const verdicts = ["accepted", "rejected", "too_fast"] as const;
export const audiences = ["all", "team"] as const;

export type EventKind = NonNullable<(typeof eventKinds)[number]>;
export type Audience = (typeof audiences)[number];

/** What every player knows at the start. */
export interface Match {
	game: string;
	/** In "verified" lockstep the node runs the game too, and is its judge. In "state_sync" only the node runs it. */
	mode: NonNullable<(typeof modes)[number]>;
	/** In lockstep it is the same for all: draw every random number of the game from it. */
	seed: bigint;
	frameRate: number;
	/** The number of frames from one checksum to the next. */
	checksumEvery: number;
	logicVersion: number;
	teams: number;
	seats: Seat[];
	/** The queue's own JSON for the game, if any. */
	settings: unknown;
}

/** One player of a match. */
export interface Seat {
	playerId: string;
	team: number;
	heroId: number;
	/** For display. A lockstep simulation must not use floats. */
	rating: number;
	/** No player took the seat, and the node plays it. */
	bot: boolean;
	/** For display, and may be empty. */
	name: string;
	/** The JSON that the operator keeps for the player, if any. */
	profile: unknown;
	/** The JSON on the player's ticket, if any. Their client chose it, so expect anything. */
	data: unknown;
	/** The role that the seat fills, in a queue that has roles. */
	role: string;
}

/** One step of a lockstep match. Every player gets the same frames, numbered from 1 with no gap. */
export interface Frame<Input = Uint8Array> {
	number: number;
	events: FrameEvent<Input>[];
}

/** One thing that happened to a seat. */
export type FrameEvent<Input = Uint8Array> =
	| { kind: "input" | "bot_input"; seat: number; input: Input }
	| { kind: Exclude<EventKind, "input" | "bot_input">; seat: number; input?: undefined };

/** The state after a frame, in place of the frames up to that one. */
export interface Snapshot {
	frame: number;
	/** How many inputs of each seat those frames hold. */
	inputs: number[];
	state: Uint8Array;
}

/** How a match ended for this player. */
export interface Result {
	/** "left" means that this player forfeited, and the others play on. */
	outcome: NonNullable<(typeof outcomes)[number]>;
	/** When finished: one for each team, 1 being best and equal a draw. */
	ranks: number[];
	/** The seats that are rated as losers whatever their team's rank. After "no_show", those that were absent. */
	forfeited: number[];
	flags: Flag[];
	reason: string;
	/** Empty, or the JSON that the game reports of each seat. */
	data: unknown[];
}

/** Marks a seat that disagreed with its room. */
export interface Flag {
	seat: number;
	offence: NonNullable<(typeof offences)[number]> | "unknown";
	/** The first frame known to differ, or zero if only a vote did. */
	frame: number;
}

export interface Welcome {
	started: boolean;
	/** How many inputs the room has taken from this seat. */
	inputs: number;
	/** How many frames the match has now. */
	frames: number;
	/** Names the timeline: a new number each time that the match is restored. */
	epoch: number;
	/** If the Join named another epoch, how many of its frames are of this one too. */
	keep: number;
}

/** A sealed piece of the match, for the player to keep. */
export interface Carry {
	type: "carry";
	serial: bigint;
	/** Whether it replaces the last piece so marked. */
	state: boolean;
	data: Uint8Array;
}

/** A packet of changes to entities. */
export interface Update {
	type: "update";
	/** Whether it is a Record, which is not acknowledged. */
	sure: boolean;
	data: Uint8Array;
}

/** An event of a game of state sync. */
export interface Announcement {
	type: "announcement";
	tick: number;
	kind: number;
	data: Uint8Array;
}

/** Says that a seat of state sync has a new player. It may be repeated. */
export interface Replacement {
	type: "replacement";
	tick: number;
	seat: number;
	player: Seat;
}

/** Answers the oldest command that has no answer yet. */
export interface Reply {
	type: "reply";
	verdict: (typeof verdicts)[number];
	reason: string;
}

export type Message =
	| Update
	| Announcement
	| Reply
	| Replacement
	| Carry
	| { type: "forget"; through: bigint }
	| { type: "recall" }
	| { type: "hold"; still: boolean; awaited: number[]; waitMs: number }
	| { type: "schema"; json: Uint8Array }
	| { type: "welcome"; welcome: Welcome }
	| { type: "start"; match: Match }
	| { type: "frame"; frame: Frame }
	| { type: "snapshot"; snapshot: Snapshot }
	| { type: "end"; result: Result }
	| { type: "refusal"; code: string; reason: string }
	| { type: "chat"; seat: number; to: Audience; text: string }
	| { type: "chat_refusal"; code: string; waitMs: number; reason: string }
	| { type: "pong"; token: number }
	// Only a replay holds this one.
	| { type: "checksum"; frame: number; sum: number };
