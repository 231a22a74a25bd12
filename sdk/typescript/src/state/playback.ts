import { SkirmishError } from "../errors.js";
import { checkGame, type GameName } from "../playout/game.js";
import { clamp } from "../playout/timing.js";
import type { Replay } from "../replay.js";
import { BitReader } from "./bits.js";
import { Mirror, readHeader } from "./mirror.js";
import { StateScene, type StateTypes, type Untyped } from "./scene.js";
import { parseSchema, type Schema } from "./schema.js";

/**
 * Shows the replay of a game of state sync at any position, with every entity and field. Position 7.25 is a quarter
 * of the way from tick 7 to tick 8. It needs none of the game's rules, and throws `malformed` at a damaged update.
 */
export class StatePlayback<Types extends StateTypes = Untyped> extends StateScene<Types> {
	/** The first tick, which is above 1 if the recording outgrew its limit, and the last. */
	readonly first: number;
	readonly length: number;
	readonly #schema: Schema;
	readonly #replay: Replay;
	readonly #stream: Replay["stream"];
	/** The tick of each message of the stream. */
	readonly #ticks: number[] = [];
	readonly #keyframes: { tick: number; index: number }[] = [];
	#mirror: Mirror;
	#next = 0;
	#position = 0;

	/** Starts an empty scene. Given a game, it throws `wrong_game` if the match is of another or another version. */
	constructor(replay: Replay, game?: GameName) {
		if (game) checkGame(game, replay.match);
		if (!replay.schema) throw new SkirmishError("wrong_game", "the match is lockstep: hand the replay to a Playback");
		const schema = parseSchema(replay.schema);
		super(schema, { ...replay.match, seats: [...replay.match.seats] }, -1);
		this.#replay = replay;
		this.#schema = schema;
		this.#stream = replay.stream;
		this.#mirror = new Mirror(schema.entities, replay.match.frameRate);
		for (const [index, message] of replay.stream.entries()) {
			const { tick, fresh } = message.type === "update" ? readHeader(new BitReader(message.data)) : { tick: message.tick, fresh: false };
			this.#ticks.push(tick);
			if (fresh) this.#keyframes.push({ tick, index });
		}
		this.first = this.#keyframes[0]?.tick ?? 0;
		this.length = replay.length;
	}

	/** Plays on to a position, with the events on the way. One that lies behind is sought. */
	playTo(position: number): void {
		if (this.#within(position) < this.#position) this.seek(position);
		else this.#reach(this.#within(position), 0);
	}

	/** Jumps to a position, without the events on the way. Listeners still hear how the entities differ there. */
	seek(position: number): void {
		const moment = this.#within(position);
		this.#mirror = new Mirror(this.#schema.entities, this.match.frameRate);
		this.#next = this.#keyframes.findLast(({ tick }) => tick <= moment)?.index ?? 0;
		this.dropEvents();
		this.#reach(moment, moment);
	}

	#within(position: number): number {
		return clamp(position, this.first, this.length);
	}

	#reach(moment: number, eventsAfter: number): void {
		for (; (this.#ticks[this.#next] ?? Infinity) <= Math.ceil(moment); this.#next++) {
			const message = this.#stream[this.#next];
			if (message?.type === "update") this.#mirror.apply(message.data);
			else if (message && message.tick > eventsAfter) this.announce(message);
		}
		const seats = [...this.#replay.match.seats];
		for (const { tick, seat, player } of this.#replay.joiners) if (tick <= moment) seats[seat] = player;
		for (const [seat, player] of seats.entries()) this.reseat(seat, player);
		this.#position = moment;
		this.show(this.#mirror, moment, moment);
	}
}
