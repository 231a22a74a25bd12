import { SkirmishError } from "../errors.js";
import { checkGame, type GameName } from "../playout/game.js";
import { clamp, Timing } from "../playout/timing.js";
import type { Link } from "../room/link.js";
import type { Room } from "../room/room.js";
import type { Message, Update } from "../wire/messages.js";
import { encodeRow } from "./delta.js";
import { Mirror } from "./mirror.js";
import { pack } from "./pack.js";
import { Prediction, type Step } from "./prediction.js";
import { type NameIn, StateScene, type StateTypes, type Untyped } from "./scene.js";
import { named, parseSchema, type Row, type Schema } from "./schema.js";
import { Uplink } from "./uplink.js";

/**
 * Plays or watches a game of state sync in a room. It shows the entities two ticks and the network's
 * jitter in the past, so that they move smoothly, and can predict the player's own instead.
 */
export class StateSession<Types extends StateTypes = Untyped> extends StateScene<Types> {
	readonly #link: Link;
	readonly #schema: Schema;
	#mirror: Mirror;
	readonly #timing: Timing;
	readonly #prediction: Prediction;
	/** By seat, the tick of its latest change of player. */
	readonly #joinedAt = new Map<number, number>();
	/** There is one while a player is connected. */
	#uplink: Uplink | undefined;
	#controls: Row | undefined;
	#firstTick = 0;
	/** The moment to show, in ticks. It runs on when updates stop. */
	#clock: number | undefined;
	#updatedAtMs = 0;
	#over = false;
	#epoch: number | undefined;
	#still = false;
	/** Whether what the scene has is of an earlier epoch. It stays on show until the new one's replaces it. */
	#restored = false;
	/** Whether the next tick sets a new pace. */
	#retime = false;

	/** Starts an empty scene, which the first updates fill. Given a game, it throws `wrong_game` if the match is of another or another version. */
	constructor(room: Room, game?: GameName) {
		const { link, match, seat } = room;
		if (!link.schema) throw new SkirmishError("wrong_game", "the match is lockstep: hand the room to a Session or Frames");
		if (game) checkGame(game, match);
		const schema = parseSchema(link.schema);
		super(schema, match, seat);
		this.#link = link;
		this.#schema = schema;
		this.#mirror = new Mirror(schema.entities, match.frameRate);
		this.#timing = new Timing(match.frameRate, 0);
		this.#prediction = new Prediction(schema.input, seat, () => ({
			sent: this.#uplink?.pending ?? [],
			controls: this.#uplink?.open ? this.#controls : undefined,
			fraction: (this.#clock ?? 0) - Math.floor(this.#clock ?? 0),
		}));
		link.attach({
			held: () => 0,
			receive: (message, atMs) => this.#receive(message, atMs),
			hold: (still) => this.#hold(still),
			dropped: () => this.#disconnect(),
		});
		if (!link.connected) this.#disconnect();
	}

	/** The id of the seat's own entity, or 0. */
	get avatar(): number {
		return this.#prediction.avatar;
	}

	/** What the node's clock read at the last `update`, for timers such as cooldowns. */
	get nowMs(): number {
		return this.#timing.known ? this.#timing.present(this.#updatedAtMs, this.#link.roundTripMs) * this.#timing.intervalMs : 0;
	}

	/** Whether the last `update` showed the end. The room's `result` then says why. */
	get over(): boolean {
		return this.#over;
	}

	/** Moves the scene on, runs its listeners and sends the controls. Call it for each rendered frame: the node slows down for a client that does not. */
	update(): void {
		const nowMs = performance.now();
		const elapsedMs = nowMs - this.#updatedAtMs;
		this.#updatedAtMs = nowMs;
		if (!this.#timing.known || this.#halted) {
			this.#over = this.#link.ended;
			return;
		}
		const aim = this.#timing.buffered(nowMs) - 1; // a tick more than lockstep's buffer, so that a late update leaves no gap
		// After a node has lost time, slewing back would take ten times as long. What is shown stays as it is.
		const lead = (this.#clock ?? aim) - Math.max(aim, this.#mirror.latest.tick);
		const before = (this.#clock ?? aim) - (lead > this.match.frameRate / 4 ? Math.floor(lead) : 0);
		this.#clock = this.#clock === undefined ? aim : this.#timing.follow(before, aim, elapsedMs);
		const moment = this.#moment;
		this.#uplink?.steer(Math.floor(this.#clock) - Math.floor(before), this.#controls, moment, this.#mirror.ack);
		const settled = !this.#link.connected && this.#clock >= this.#mirror.latest.tick;
		this.#prediction.fade(settled ? Infinity : elapsedMs);
		this.show(this.#mirror, moment, settled ? Infinity : moment, this.#prediction.pose);
		this.#over = settled && this.#link.ended;
	}

	/**
	 * Sets the controls, which are sent each tick until they are set again, so a tap that is shorter than a tick should be a command.
	 * A field that is left out is zero, and numbers are rounded and clamped as their tags say.
	 */
	steer(input: Partial<Types["input"]>): void {
		const row = pack(this.#schema.input, input);
		if (this.#controls?.every((word, at) => word === row[at])) return;
		this.#prediction.correct(() => {
			this.#controls = row;
		});
	}

	/**
	 * Sends a command, and resolves if the game accepts it. It fails with `rejected`, whose detail is the game's reason;
	 * with `too_fast` or `offline` if the game never saw it; and with `unanswered` if the connection dropped first.
	 */
	async command<Name extends NameIn<Types["commands"]>>(name: Name, command: Partial<Types["commands"][Name]> = {}): Promise<void> {
		const layout = named(this.#schema.commands, name, "command");
		const data = encodeRow(layout, pack(layout, command));
		if (!this.#uplink || this.#halted) throw new SkirmishError("offline", "the match is paused, or the player only watches");
		return this.#uplink.command(this.#schema.commands.indexOf(layout), data, this.#moment);
	}

	/**
	 * Shows the avatar, while it is of this type and the seat's own, as it will be once the node has the inputs that are on their way.
	 * `step` does for one input what the game's Tick does. Where the node disagrees, its state wins and the position glides there.
	 */
	predict<Name extends NameIn<Types["entities"]>>(
		name: Name,
		step: (avatar: Types["entities"][Name], input: Types["input"]) => void,
	): void {
		this.#prediction.steps.set(named(this.#schema.entities, name, "entity"), step as Step);
	}

	get #moment(): number {
		const { latest, history } = this.#mirror;
		return clamp(this.#clock ?? 0, Math.max(latest.tick - history, this.#firstTick), latest.tick);
	}

	get #halted(): boolean {
		return this.#still || this.#restored;
	}

	#hold(still: boolean): void {
		[this.#still, this.#retime] = [still, this.#retime || this.#still];
	}

	/** Forgets the earlier epoch, whose ticks may be above those to come. */
	#goBack(): void {
		this.#mirror = new Mirror(this.#schema.entities, this.match.frameRate);
		[this.#restored, this.#clock, this.#firstTick] = [false, undefined, 0];
		this.#timing.forget();
		this.#prediction.forget();
		this.dropEvents();
	}

	#receive(message: Message, atMs: number): void {
		if (message.type === "welcome" && message.welcome.epoch !== this.#epoch) {
			[this.#restored, this.#epoch] = [this.#epoch !== undefined, message.welcome.epoch];
			this.#joinedAt.clear();
		}
		if (this.#restored && (message.type === "update" || message.type === "announcement")) this.#goBack();
		if (message.type === "start" && this.seat >= 0) {
			this.#mirror.reconnect();
			this.#uplink = new Uplink(this.#schema.input, this.#mirror.history, (data) => this.#link.send(data));
		}
		if (message.type === "update") this.#apply(message, atMs);
		if (message.type === "reply") this.#uplink?.answered(message);
		// A spectator who reconnects gets the same recording again, from a keyframe.
		if (message.type === "announcement" && (this.seat >= 0 || message.tick > this.#mirror.latest.tick)) this.announce(message);
		if (message.type === "replacement" && message.tick > (this.#joinedAt.get(message.seat) ?? 0)) {
			this.#joinedAt.set(message.seat, message.tick);
			this.reseat(message.seat, message.player);
		}
	}

	#apply({ data, sure }: Update, atMs: number): void {
		const mirror = this.#mirror;
		const before = mirror.latest.tick;
		mirror.apply(data);
		this.#firstTick ||= mirror.latest.tick;
		if (mirror.latest.tick > before) {
			if (this.#retime) this.#timing.forget();
			this.#retime = false;
			this.#timing.arrived(mirror.latest.tick, atMs);
		}
		if (this.#uplink && !sure) this.#uplink.owesAck = true;
		if (!mirror.whole) return;
		this.#prediction.correct(() => {
			this.#uplink?.confirm(mirror.latest.input);
			this.#prediction.rebase(mirror);
		});
	}

	#disconnect(): void {
		this.#uplink?.close();
		this.#prediction.correct(() => {
			this.#uplink = undefined;
		});
	}
}
