// The Skirmish client for browsers and Node. docs/typescript.md is its manual.

export { Client, type ClientOptions, newDeviceId } from "./client.js";
export { hasCode, SkirmishError } from "./errors.js";
export type { Angle } from "./fixed/angle.js";
export * as angle from "./fixed/angle.js";
export { Hash } from "./fixed/hash.js";
export type { Num } from "./fixed/num.js";
export * as num from "./fixed/num.js";
export { Rand } from "./fixed/rand.js";
export type { Vec } from "./fixed/vec.js";
export * as vec from "./fixed/vec.js";
export type { CallOptions } from "./lobby/http.js";
export type { Player, Rating } from "./lobby/player.js";
export type { Status, Ticket } from "./lobby/queue.js";
export type { Leaderboard, MatchHistory, PageOptions, PastMatch, PastSeat, Standing } from "./lobby/records.js";
export type { PlayOptions } from "./lobby/search.js";
export { Frames, maxInput } from "./lockstep/frames.js";
export type { Game, Simulation, View } from "./lockstep/game.js";
export { Playback } from "./lockstep/playback.js";
export { parseReplay, type Replay } from "./lockstep/replay.js";
export { Session, type SessionOptions } from "./lockstep/session.js";
export { type ChatLine, maxChat } from "./room/chat.js";
export type { WebSocketClass } from "./room/connection.js";
export { Room } from "./room/room.js";
export { Reader, Writer } from "./wire/bytes.js";
export type { Audience, EventKind, Flag, Frame, FrameEvent, Match, Result, Seat, Snapshot } from "./wire/messages.js";
