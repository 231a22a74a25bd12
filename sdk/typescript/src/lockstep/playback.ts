import { SkirmishError } from "../errors.js";
import { clamp } from "../playout/timing.js";
import type { Replay } from "../replay.js";
import { copyOf, decodeFrame, type Game, type Simulation, startGame, type View } from "./game.js";

/** How many copies of the state are kept to seek from. */
const maxKeyframes = 128;

/** Runs a replay again, to any point. A state that differs from the recorded checksum throws `desync`. */
export class Playback<State extends Simulation<Input>, Input> {
	/** The number of frames. */
	readonly length: number;
	readonly #keyframeEvery: number;
	readonly #keyframes: State[] = [];
	#previous: State;
	#current: State;
	#frame = 0;

	constructor(
		private readonly replay: Replay,
		private readonly game: Game<State, Input>,
	) {
		if (replay.schema) throw new SkirmishError("wrong_game", "the match is state sync: hand the replay to a StatePlayback");
		this.length = replay.frames.length;
		this.#keyframeEvery = Math.max(replay.match.frameRate, Math.ceil(this.length / maxKeyframes));
		this.#previous = this.#current = startGame(game, replay.match);
	}

	/** Returns the view at a position from 0 to `length`: 7.25 is a quarter of the way from frame 7 to frame 8. */
	at(position: number): View<State> {
		const frame = Math.ceil(clamp(position, 0, this.length));
		if (frame < this.#frame) this.#rewind(frame);
		for (const recorded of this.replay.frames.slice(this.#frame, frame)) {
			if (this.#current.ranks()) break;
			if (this.#current.clone && this.#frame % this.#keyframeEvery === 0) {
				this.#keyframes[this.#frame / this.#keyframeEvery] ??= copyOf(this.#current);
			}
			if (recorded.number === frame) this.#previous = copyOf(this.#current);
			this.#current.step(decodeFrame(this.game, recorded));
			this.#verify(++this.#frame);
		}
		const previous = this.#frame === frame && frame > 0 ? this.#previous : this.#current;
		return { previous, current: this.#current, fraction: clamp(position - (this.#frame - 1), 0, 1), frame: this.#frame, behind: 0 };
	}

	/** Goes to a point before the frame, so that stepping to it also gives the state before. */
	#rewind(frame: number): void {
		const index = Math.floor(Math.max(frame - 1, 0) / this.#keyframeEvery);
		const keyframe = this.#keyframes[index];
		this.#current = keyframe ? copyOf(keyframe) : this.game.start(this.replay.match);
		this.#frame = keyframe ? index * this.#keyframeEvery : 0;
	}

	#verify(frame: number): void {
		const recorded = this.replay.checksums.get(frame);
		if (recorded === undefined) return;
		const sum = this.#current.checksum() >>> 0;
		if (sum === recorded) return;
		throw new SkirmishError(
			"desync",
			`frame ${frame} differs: the checksum is ${sum.toString(16)}, and ${recorded.toString(16)} was recorded`,
		);
	}
}
