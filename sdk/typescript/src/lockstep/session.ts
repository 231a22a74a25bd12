import type { Room } from "../room/room.js";
import { Frames } from "./frames.js";
import type { Game, Simulation, View } from "./game.js";
import { Playout } from "./playout.js";

export interface SessionOptions {
	/** Runs the game ahead of the room, so that the player's own input shows at once, and rolls back when a guess was wrong. */
	predict?: boolean;
}

/**
 * Runs a lockstep game in a room: it steps the frames at an even pace, sends the checksums and votes when the game ends.
 * When the match is restored to an earlier frame, so is the simulation.
 */
export class Session<State extends Simulation<Input>, Input> {
	readonly #room: Room;
	readonly #frames: Frames;
	readonly #playout: Playout<State, Input>;
	#over = false;

	/** Starts the simulation, from the room's snapshot if it has one. It throws `wrong_game` if the match is of another game or version. */
	constructor(room: Room, game: Game<State, Input>, { predict = false }: SessionOptions = {}) {
		const { match, seat, roundTripMs } = room;
		const uplink = new Frames(room);
		this.#room = room;
		this.#frames = uplink;
		this.#playout = new Playout(game, { match, seat, roundTripMs, predict, uplink, welcome: uplink.welcome, snapshot: uplink.snapshot });
	}

	/** The latest state that no prediction has touched. Changing it is a desync, and a restore replaces it. */
	get confirmed(): State {
		return this.#playout.confirmed;
	}

	/** Whether the room has flagged this player's state as wrong. With snapshots, closing the room and resuming repairs it. */
	get desynced(): boolean {
		return this.#playout.desynced;
	}

	/** Whether the last `update` showed the room's last frame. The room's `result` then says why. */
	get over(): boolean {
		return this.#over;
	}

	/** Steps the frames that are due, at most 1,024, and returns what to draw. Call it once for each rendered frame. */
	update(): View<State> {
		this.#frames.feed(this.#playout);
		const view = this.#playout.update(performance.now());
		this.#over = this.#room.ended && this.#playout.settled;
		return this.#over ? this.#playout.final() : view;
	}

	/** Sends an input for the next frame, as `Frames.send` does. */
	send(input: Input): void {
		if (!this.#room.ended) this.#playout.send(input, performance.now());
	}
}
