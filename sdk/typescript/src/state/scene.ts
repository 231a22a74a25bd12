import { Fifo } from "../playout/fifo.js";
import type { Announcement, Match, Seat } from "../wire/messages.js";
import { malformed } from "./bits.js";
import { decodeRow } from "./delta.js";
import type { Mirror } from "./mirror.js";
import { type Layout, named, type Row, type Schema, type Struct } from "./schema.js";
import { ownerOf } from "./timeline.js";
import { type Blend, exactly, unpack } from "./unpack.js";

/** How many events wait for the scene to reach their tick. Beyond it the oldest come early. */
const maxWaitingEvents = 8192;

/**
 * Your interfaces for a game's Go structs, under their Go names, as in `entities: { Hero: Hero }`.
 * A field keeps its Go name too. An `int64` or `uint64` is a bigint, and any other number a number.
 */
export interface StateTypes {
	input: object;
	entities: object;
	commands: object;
	events: object;
}

/** What a scene's types are if you give none. */
export interface Untyped extends StateTypes {
	input: Struct;
	entities: Record<string, Struct>;
	commands: Record<string, Struct>;
	events: Record<string, Struct>;
}

export type NameIn<Group> = keyof Group & string;

/** How to draw the player's own entity, and the node's latest word on it. */
export interface Pose {
	id: number;
	row: Row;
	blend: Blend;
}

/** An entity on show. */
interface Actor {
	layout: Layout;
	value: Struct;
	row: Row;
	/** Whether the value is not just the row. */
	moving: boolean;
	/** It was predicted until this tick, and stands still until the scene has caught up. Infinity while it is predicted. */
	aheadUntil: number;
}

type Topic = "spawn" | "change" | "remove" | "event";

interface Listener {
	topic: Topic;
	call: (...parts: never[]) => void;
}

/** What one client sees of a game of state sync. Read its entities, and do not change them. Fields that the seat may not see are zero. */
export abstract class StateScene<Types extends StateTypes = Untyped> {
	readonly match: Match;
	/** This client's index in `match.seats`, or -1 for somebody who looks on. */
	readonly seat: number;
	readonly #schema: Schema;
	readonly #actors = new Map<number, Actor>();
	readonly #values: Map<Layout, Map<number, unknown>>;
	readonly #listeners = new Map<Layout, Set<Listener>>();
	readonly #joinListeners = new Set<(seat: number) => void>();
	#events = new Fifo<{ tick: number; layout: Layout; row: Row }>();
	#moment = 0;

	/** @internal */
	constructor(schema: Schema, match: Match, seat: number) {
		[this.#schema, this.match, this.seat] = [schema, match, seat];
		this.#values = new Map(schema.entities.map((layout) => [layout, new Map()]));
	}

	/** The node's `World.Time` that the scene shows. */
	get timeMs(): number {
		return (1000 * this.#moment) / this.match.frameRate;
	}

	/** Returns the entities of one type by id. The map stays up to date, and an object stays its entity's until that is removed. */
	all<Name extends NameIn<Types["entities"]>>(name: Name): ReadonlyMap<number, Types["entities"][Name]> {
		return this.#values.get(this.#entity(name)) as Map<number, Types["entities"][Name]>;
	}

	/** Returns an entity's seat, or -1. */
	owner(id: number): number {
		const actor = this.#actors.get(id);
		return actor ? ownerOf(actor.row) : -1;
	}

	/** Listens for entities that are spawned or come into sight, beginning with those in sight. Like the next three, it returns a function that stops it. */
	onSpawn<Name extends NameIn<Types["entities"]>>(name: Name, listener: (entity: Types["entities"][Name], id: number) => void): () => void {
		for (const [id, entity] of this.all(name)) listener(entity, id);
		return this.#listen(this.#entity(name), "spawn", listener);
	}

	/** Listens for each new state of an entity that the scene reaches. It may pass over short-lived ones. */
	onChange<Name extends NameIn<Types["entities"]>>(
		name: Name,
		listener: (entity: Types["entities"][Name], id: number, before: Types["entities"][Name]) => void,
	): () => void {
		return this.#listen(this.#entity(name), "change", listener);
	}

	/** Listens for entities that are removed or go out of sight. */
	onRemove<Name extends NameIn<Types["entities"]>>(
		name: Name,
		listener: (entity: Types["entities"][Name], id: number) => void,
	): () => void {
		return this.#listen(this.#entity(name), "remove", listener);
	}

	/** Listens for events, each of which comes when the scene reaches its tick. */
	onEvent<Name extends NameIn<Types["events"]>>(name: Name, listener: (event: Types["events"][Name]) => void): () => void {
		return this.#listen(named(this.#schema.events, name, "event"), "event", listener);
	}

	/** Listens for a new player taking over a leaver's seat. `match.seats` shows them already. */
	onJoin(listener: (seat: number) => void): () => void {
		this.#joinListeners.add(listener);
		return () => void this.#joinListeners.delete(listener);
	}

	/** @internal */
	protected reseat(seat: number, player: Seat): void {
		const { seats } = this.match;
		if (seat >= seats.length) throw malformed(`seat ${seat} has a new player, and the match has ${seats.length} seats`);
		if (seats[seat]?.playerId === player.playerId) return;
		seats[seat] = player;
		for (const listener of [...this.#joinListeners]) listener(seat);
	}

	/** @internal */
	protected announce({ tick, kind, data }: Announcement): void {
		const layout = this.#schema.events[kind];
		if (!layout) throw malformed(`an event is of kind ${kind}, and the schema has ${this.#schema.events.length}`);
		this.#events.push({ tick, layout, row: decodeRow(layout, data) });
		if (this.#events.length > maxWaitingEvents) this.#deliverEvent();
	}

	/** @internal */
	protected dropEvents(): void {
		this.#events = new Fifo();
	}

	/** @internal Brings the scene to a moment, in ticks. An event comes before the state of its tick, while what that removes is still there. */
	protected show(mirror: Mirror, moment: number, eventsUpTo: number, own?: Pose): void {
		this.#moment = moment;
		if (this.#actors.size === 0) this.#place(mirror, own);
		for (let next = this.#events.peek(); next && next.tick <= eventsUpTo; next = this.#events.peek()) this.#deliverEvent();
		this.#place(mirror, own);
	}

	/** Makes the callbacks only once the whole scene is up to date. */
	#place(mirror: Mirror, own: Pose | undefined): void {
		const cues: (() => void)[] = [];
		// A listener that a cue adds is told of the scene as it is by then.
		const cue = (layout: Layout, topic: Topic, parts: () => unknown[]): void => {
			const listeners = this.#listeners.get(layout);
			if (listeners) cues.push(() => this.#tell(layout, topic, parts, listeners));
		};
		const gone = new Map(this.#actors);
		for (const [id, entity] of mirror.entities) {
			const { layout } = entity;
			const actor = this.#actors.get(id);
			if (actor && id !== own?.id) {
				actor.aheadUntil = Math.min(actor.aheadUntil, mirror.latest.tick);
				if (this.#moment < actor.aheadUntil) {
					gone.delete(id);
					continue;
				}
			}
			const aheadUntil = id === own?.id ? Infinity : 0;
			const blend = id === own?.id ? own.blend : entity.at(this.#moment);
			if (!blend) continue;
			const [row, moving] = id === own?.id ? [own.row, true] : [blend.from, blend.fraction !== 0];
			if (!actor) {
				const value = unpack(layout, blend);
				this.#actors.set(id, { layout, value, row, moving, aheadUntil });
				this.#values.get(layout)?.set(id, value);
				cue(layout, "spawn", () => [value, id]);
				continue;
			}
			if (actor.layout !== layout) continue; // a restored match gave the id out again: this one goes first
			const before = actor.row;
			const changed = before !== row && before.some((word, at) => word !== row[at]);
			if (changed || moving || actor.moving) unpack(layout, blend, actor.value);
			if (changed) cue(layout, "change", () => [actor.value, id, unpack(layout, exactly(before))]);
			[actor.row, actor.moving, actor.aheadUntil] = [row, moving, aheadUntil];
			gone.delete(id);
		}
		for (const [id, { layout, value }] of gone) {
			this.#actors.delete(id);
			this.#values.get(layout)?.delete(id);
			cue(layout, "remove", () => [value, id]);
		}
		for (const call of cues) call();
	}

	#deliverEvent(): void {
		const event = this.#events.shift();
		if (event) this.#tell(event.layout, "event", () => [unpack(event.layout, exactly(event.row))]);
	}

	#entity(name: string): Layout {
		return named(this.#schema.entities, name, "entity");
	}

	#listen(layout: Layout, topic: Topic, call: (...parts: never[]) => void): () => void {
		const listener = { topic, call };
		this.#listeners.set(layout, new Set(this.#listeners.get(layout)).add(listener));
		return () => void this.#listeners.get(layout)?.delete(listener);
	}

	/** Unpacks nothing unless somebody listens. */
	#tell(layout: Layout, topic: Topic, parts: () => unknown[], listeners = this.#listeners.get(layout)): void {
		for (const listener of listeners ?? []) {
			if (listener.topic === topic && this.#listeners.get(layout)?.has(listener)) listener.call(...(parts() as never[]));
		}
	}
}
