import { Fifo } from "../playout/fifo.js";
import { clamp, maxLeadMs, Timing } from "../playout/timing.js";
import type { Frame, FrameEvent, Match, Snapshot, Welcome } from "../wire/messages.js";
import { copyOf, decodeFrame, encodeInput, type Game, type Simulation, startGame, type View } from "./game.js";

/** The most frames that one update catches up by, so that a game can draw its progress. */
const maxSteps = 1024;
/**
 * A game that can be cloned goes back from a recent copy of its state. These cover three times what
 * a lost node costs; to go back further, or without them, it is run again from its start.
 */
const keyframeSeconds = 5;
const maxKeyframes = 4;

/** Takes what a player has to tell the room. */
export interface Uplink {
	/** Reports whether it took the input. */
	send(input: Uint8Array): boolean;
	checksum(frame: number, sum: number): void;
	vote(ranks: number[]): void;
}

export interface PlayoutConfig {
	match: Match;
	/** -1 for a spectator, who reports nothing. */
	seat: number;
	uplink: Uplink;
	welcome: Welcome;
	snapshot: Snapshot | undefined;
	predict: boolean;
	/** A first guess. */
	roundTripMs: number;
}

/**
 * Runs a simulation from the frames that arrive, at an even pace or ahead of them by prediction, and sends
 * its checksums and vote. It reads no clock. Its twin in Go is internal/playout.
 */
export class Playout<State extends Simulation<Input>, Input> {
	/** The state that every player agrees on. */
	confirmed: State;
	desynced = false;

	readonly #timing: Timing;
	readonly #predicts: boolean;
	#queue = new Fifo<Frame>();
	#received: number;
	#stepped: number;
	#finished = false;
	#keyframes: { frame: number; state: State }[] = [];
	/** How many frames the match had when this copy joined it. */
	#joinedAt: number;

	#nowMs = 0;
	#position: number;
	/** Whether the position follows the network yet. */
	#paced = false;
	#view: View<State>;

	/** Inputs from before a restart or a restore that have yet to come in a frame. */
	#earlier: number;
	/** Inputs that are sent and not confirmed, each with the frame in which it is expected. */
	#pending: { input: Uint8Array; sentMs: number; frame: number }[] = [];
	/** Whether the view lacks something that prediction should show. */
	#stale = false;

	constructor(
		private readonly game: Game<State, Input>,
		private readonly config: PlayoutConfig,
	) {
		const { match, seat, snapshot, welcome } = config;
		this.confirmed = startGame(game, match);
		if (config.predict && !this.confirmed.clone) throw new TypeError("prediction needs a clone method on the simulation");
		if (snapshot && !this.confirmed.restore) {
			throw new TypeError("the node sent a snapshot: give the simulation a restore method, or the client fromFirstFrame");
		}
		if (snapshot) this.confirmed.restore?.(snapshot.state);
		this.#timing = new Timing(match.frameRate, config.roundTripMs);
		this.#predicts = config.predict && seat >= 0;
		this.#received = this.#stepped = this.#position = snapshot?.frame ?? 0;
		this.#joinedAt = welcome.frames;
		this.#earlier = Math.max(0, welcome.inputs - (snapshot?.inputs[seat] ?? 0));
		this.#view = this.#rest();
	}

	/** How many frames wait to be stepped. */
	get queued(): number {
		return this.#queue.length;
	}

	/** Whether the view has reached the last frame that arrived. */
	get settled(): boolean {
		return this.#queue.length === 0 && (this.#predicts || !this.#timing.known || this.#position >= this.#stepped);
	}

	/** The time is left out if it says nothing about the pace. */
	receive(frame: Frame, atMs?: number): void {
		this.#received++;
		if (atMs === undefined) this.#position = Math.max(this.#position, this.#received);
		else this.#timing.arrived(this.#received, atMs);
		if (!this.#finished) this.#queue.push(frame);
	}

	/** Finds a state that rests on no frame after `keep`, and returns that state's frame. It needs the later ones again. */
	goBack(keep: number, origin: Snapshot | undefined): number {
		this.#keyframes = this.#keyframes.filter(({ frame }) => frame <= keep);
		if (this.#stepped > keep) {
			const keyframe = this.#keyframes.at(-1);
			this.confirmed = keyframe ? copyOf(keyframe.state) : this.game.start(this.config.match);
			if (!keyframe && origin) this.confirmed.restore?.(origin.state);
			[this.#stepped, this.#finished] = [(keyframe ?? origin)?.frame ?? 0, false];
		}
		[this.#received, this.#queue, this.#pending, this.#view] = [this.#stepped, new Fifo(), [], this.#rest()];
		return this.#stepped;
	}

	/** Follows `goBack`, with how many of the seat's inputs are in no frame up to there. */
	goOn(owed: number, kept: number): void {
		[this.#earlier, this.#joinedAt] = [owed, Math.min(this.#joinedAt, kept)];
		const ranks = this.confirmed.ranks();
		if (ranks && this.config.seat >= 0) this.config.uplink.vote(ranks); // the uplink cannot tell on which frames a vote rested
	}

	/** Finds the pace anew, after the match has stood still. */
	retime(): void {
		this.#timing.forget();
		[this.#position, this.#paced, this.#stale] = [this.#received, false, true];
	}

	/** Steps the frames that are due. */
	update(nowMs: number): View<State> {
		this.#pace(nowMs);
		let due = Math.max(this.#received, this.#joinedAt);
		if (!this.#predicts && due === this.#received) due = Math.min(due, this.#frame());
		const previous = this.#confirm(Math.min(due, this.#received, this.#stepped + maxSteps)) ?? this.#view.previous;

		if (this.#finished && (this.#predicts || this.#position >= this.#stepped)) this.#view = this.#rest();
		else if (this.#stepped < due && !this.#finished) this.#view = { ...this.#rest(), behind: due - this.#stepped };
		else if (this.#predicts) this.#predict();
		else this.#view = { ...this.#rest(), previous };
		return { ...this.#view, fraction: clamp(this.#position - (this.#view.frame - 1), 0, 1) };
	}

	/** The view to end on, in which nothing is predicted. */
	final(): View<State> {
		return this.#rest();
	}

	send(value: Input, nowMs: number): void {
		const input = encodeInput(this.game, value);
		if (!this.config.uplink.send(input) || !this.#predicts || this.#finished) return;
		this.#pace(nowMs);
		this.#pending.push({ input, sentMs: nowMs, frame: this.#frame() });
		this.#stale = true;
	}

	/** Shows the confirmed state alone. */
	#rest(): View<State> {
		this.#stale = true;
		return { previous: this.confirmed, current: this.confirmed, fraction: 1, frame: this.#stepped, behind: 0 };
	}

	/** The frame toward which the position moves. */
	#frame(): number {
		return Math.floor(this.#position) + 1;
	}

	/** Moves the position to now. It waits at the last frame that can be shown. */
	#pace(nowMs: number): void {
		const timing = this.#timing;
		const elapsedMs = Math.max(0, nowMs - this.#nowMs);
		this.#nowMs = nowMs;
		if (!timing.known) return;
		const aim = this.#predicts ? timing.predicted(nowMs) : timing.buffered(nowMs);
		const least = Math.max(this.#position, this.#predicts ? this.#received : this.#stepped - 1);
		const most = this.#received + (this.#predicts ? Math.ceil(maxLeadMs / timing.intervalMs) : 0);
		this.#position = clamp(this.#paced ? timing.follow(this.#position, aim, elapsedMs) : aim, least, most);
		this.#paced = true;
	}

	/** Steps the confirmed state up to a frame. Unless predicting, it returns the state before that one. */
	#confirm(upTo: number): State | undefined {
		const { seat, match, uplink } = this.config;
		let previous: State | undefined;
		while (this.#stepped < upTo) {
			const frame = this.#queue.shift();
			if (!frame) break;
			if (this.#stepped === upTo - 1 && !this.#predicts) previous = copyOf(this.confirmed);
			this.confirmed.step(decodeFrame(this.game, frame));
			this.#stepped++;
			this.#stale = true;
			const ranks = this.confirmed.ranks();
			if (ranks) [this.#finished, this.#queue] = [true, new Fifo()];
			else if (this.confirmed.clone && this.#stepped % (keyframeSeconds * match.frameRate) === 0) {
				this.#keyframes = [...this.#keyframes, { frame: this.#stepped, state: copyOf(this.confirmed) }].slice(-maxKeyframes);
			}
			if (seat < 0) continue;
			this.#notice(frame);
			if (ranks || this.#stepped % match.checksumEvery === 0) uplink.checksum(this.#stepped, this.confirmed.checksum());
			if (ranks) uplink.vote(ranks);
		}
		return previous;
	}

	/** Reads what a confirmed frame says about this player. */
	#notice(frame: Frame): void {
		for (const { kind, seat } of frame.events) {
			if (seat !== this.config.seat) continue;
			if (kind === "desync") this.desynced = frame.number > this.#joinedAt; // an older one is from before a restart
			if (kind !== "input") continue;
			const echoed = this.#earlier > 0 ? undefined : this.#pending.shift();
			this.#earlier = Math.max(0, this.#earlier - 1);
			if (echoed) this.#timing.echoed(echoed.sentMs, frame.number);
		}
	}

	/**
	 * Rolls back to the confirmed state and runs on from there, on the guess that this player's inputs arrive as expected
	 * and that nobody else sends any. One that is overdue is expected in the very next frame.
	 */
	#predict(): void {
		const upTo = this.#frame();
		if (!this.#stale && this.#view.frame === upTo) return;
		const current = copyOf(this.confirmed);
		this.#view = { previous: current, current, fraction: 1, frame: upTo, behind: 0 };
		this.#stale = false;
		for (let number = this.#stepped + 1, next = 0; number <= upTo && !current.ranks(); number++) {
			const events: FrameEvent[] = [];
			for (let sent = this.#pending[next]; sent && sent.frame <= number; sent = this.#pending[++next]) {
				events.push({ kind: "input", seat: this.config.seat, input: sent.input });
			}
			if (number === upTo) this.#view.previous = copyOf(current);
			current.step(decodeFrame(this.game, { number, events }));
		}
	}
}
