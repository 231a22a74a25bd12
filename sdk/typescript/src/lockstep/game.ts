import { checkGame } from "../playout/game.js";
import { Reader, Writer } from "../wire/bytes.js";
import type { Frame, FrameEvent, Match } from "../wire/messages.js";

/**
 * The state and the rules of a lockstep game. The same frames must give the same state on every machine,
 * so calculate with `fixed`, draw from a `Rand`, and read no clock.
 */
export interface Simulation<Input> {
	/** Advances the game by one frame. Inputs come from players' machines, so expect any that can be read. */
	step(frame: Frame<Input>): void;
	/** Sums up the whole state, as an unsigned 32-bit number. */
	checksum(): number;
	/** Undefined while the game goes on. Then one for each team, 1 being best, and `step` is not called again. */
	ranks(): number[] | undefined;
	/** Takes the state from the node's snapshot, on a new simulation of the same match. */
	restore?(snapshot: Uint8Array): void;
	/** Returns a copy that shares nothing which `step` changes. Interpolation and prediction need it. */
	clone?(): Simulation<Input>;
}

/** A lockstep game, as the client needs to know it. */
export interface Game<State extends Simulation<Input>, Input> {
	name: string;
	/** The default is 1. */
	logicVersion?: number;
	start(match: Match): State;
	/** A Go struct travels as its fields in order. */
	writeInput(out: Writer, input: Input): void;
	/** If this throws or leaves bytes unread, `step` does not see the input. */
	readInput(from: Reader): Input;
}

/** What to draw now: the point `fraction` of the way from `previous` to `current`. Read the states, and only until the next view. */
export interface View<State> {
	/** The same as `current` unless the simulation has `clone`. */
	previous: State;
	current: State;
	fraction: number;
	/** The number of the frame that led to `current`. */
	frame: number;
	/** How many frames are overdue, while the client catches up. */
	behind: number;
}

export function startGame<State extends Simulation<Input>, Input>(game: Game<State, Input>, match: Match): State {
	checkGame(game, match);
	return game.start(match);
}

/** Returns a copy if the simulation can make one, and else the simulation itself. */
export function copyOf<State extends Simulation<Input>, Input>(state: State): State {
	return (state.clone?.() as State | undefined) ?? state;
}

export function encodeInput<Input>(game: Game<Simulation<Input>, Input>, input: Input): Uint8Array {
	const out = new Writer();
	game.writeInput(out, input);
	return out.finish();
}

/** Returns a frame as a simulation sees it: with its inputs read, and without what is meant for the client. */
export function decodeFrame<Input>(game: Game<Simulation<Input>, Input>, frame: Frame): Frame<Input> {
	const events = frame.events.flatMap((event): FrameEvent<Input>[] => {
		if (event.input === undefined) return event.kind === "desync" ? [] : [event];
		try {
			const from = new Reader(event.input);
			const input = game.readInput(from);
			return from.left === 0 ? [{ ...event, input }] : [];
		} catch {
			return [];
		}
	});
	return { number: frame.number, events };
}
