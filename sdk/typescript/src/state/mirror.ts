// The client's end of replication: it puts packets together into the recent rows of each entity.

import { BitReader, malformed } from "./bits.js";
import { readDelta } from "./delta.js";
import type { Layout, Row } from "./schema.js";
import { historyOf, Timeline } from "./timeline.js";

/** Four times the words that a room may hold, which leaves room for the entities that have just gone. */
const maxWeight = 16 << 20;
const leastWeight = 64;

const operations = ["delta", "aged delta", "spawn", "remove"] as const;

export interface Header {
	/** Whether it is the last packet of its tick. */
	last: boolean;
	/** Whether the client has only the entities which this tick's packets hold. */
	fresh: boolean;
	packet: number;
	tick: number;
	part: number;
	/** The number of the client's last input that the state includes. */
	input: number;
	avatar: number;
}

/** Names the packets that a client has: `newest`, and `newest - 1 - i` for each bit i of `earlier`. */
export interface Ack {
	newest: number;
	earlier: number;
}

const noAck: Ack = { newest: 0, earlier: 0 };

export function readHeader(bits: BitReader): Header {
	const [last, fresh, packet, tick, part] = [bits.bool(), bits.bool(), bits.wide(), bits.wide(), bits.small()];
	return { last, fresh, packet, tick, part, input: bits.wide() - 1, avatar: bits.wide() - 1 };
}

export class Mirror {
	/** By id. It includes those that have just gone. */
	readonly entities: Map<number, Timeline> = new Map();
	readonly history: number;
	ack: Ack = noAck;
	/** That of the last packet that was applied. */
	latest: Header = { last: false, fresh: false, packet: 0, tick: 0, part: 0, input: 0, avatar: 0 };
	#weight = 0;
	/** How many packets of the latest tick have come, and how many it has, if that is known. */
	#parts = 0;
	#allParts = 0;
	#reconnected = false;

	constructor(
		private readonly kinds: Layout[],
		tickRate: number,
	) {
		this.history = historyOf(tickRate);
	}

	/** Whether every packet of the latest tick has come. */
	get whole(): boolean {
		return this.#allParts > 0 && this.#parts === this.#allParts;
	}

	/** Makes the next packet start from nothing. What the mirror holds stays until then. */
	reconnect(): void {
		[this.ack, this.#reconnected] = [noAck, true];
	}

	/** Takes a packet, or passes over one that is overtaken or repeated. After `malformed` the mirror is no longer right. */
	apply(packet: Uint8Array): void {
		const bits = new BitReader(packet);
		const header = readHeader(bits);
		const fresh = header.fresh || this.#reconnected;
		if (header.tick < this.latest.tick || (!fresh && header.tick === this.latest.tick && has(this.ack, header.packet))) return;
		if (header.tick > this.latest.tick || fresh) this.#beginTick(header.tick, fresh);
		this.latest = header;
		this.#parts++;
		if (header.last) this.#allParts = header.part + 1;
		this.ack = including(this.ack, header.packet);

		for (let id = 0, age = 1; !bits.done; ) {
			id += bits.small() + 1;
			const operation = operations[bits.small()];
			if (!operation) throw malformed(`entity ${id} has an unknown operation`);
			if (operation === "aged delta") age = bits.small();
			if (operation === "remove") {
				if (this.entities.get(id)?.latest) this.entities.get(id)?.put(header.tick, undefined);
				continue;
			}
			const [entity, base] = operation === "spawn" ? this.#spawn(id, bits.small()) : this.#base(id, age);
			entity.put(header.tick, readDelta(bits, entity.layout, base));
		}
	}

	/** Forgets entities that are long gone. In a fresh tick all go, unless it brings them back. */
	#beginTick(tick: number, fresh: boolean): void {
		for (const [id, entity] of this.entities) {
			if (fresh && entity.latest) {
				entity.confirm(Math.min(this.latest.tick, tick - 1));
				entity.put(tick, undefined);
			}
			if (entity.forgotten(tick)) {
				this.entities.delete(id);
				this.#weight -= Math.max(entity.layout.words, leastWeight);
			}
		}
		if (fresh) this.ack = noAck;
		[this.#parts, this.#allParts, this.#reconnected] = [0, 0, false];
	}

	#spawn(id: number, kind: number): [Timeline, Row] {
		const layout = this.kinds[kind];
		let entity = this.entities.get(id);
		if (!layout || (entity && entity.layout !== layout)) throw malformed(`entity ${id} is of a wrong kind`);
		if (!entity) {
			this.#weight += Math.max(layout.words, leastWeight);
			if (this.#weight > maxWeight) throw malformed(`entity ${id} is one more than a client holds`);
			entity = new Timeline(layout, this.history);
			this.entities.set(id, entity);
		}
		return [entity, new Uint32Array(layout.words)];
	}

	#base(id: number, age: number): [Timeline, Row] {
		const entity = this.entities.get(id);
		const row = age > 0 && age <= this.history ? entity?.confirm(this.latest.tick - age) : undefined;
		if (!entity || !row) throw malformed(`entity ${id} changes from a state that the client does not have`);
		return [entity, row.slice()];
	}
}

function has({ newest, earlier }: Ack, packet: number): boolean {
	return packet === newest || (earlier & bit(newest - packet - 1)) !== 0;
}

function including({ newest, earlier }: Ack, packet: number): Ack {
	if (packet <= newest) return { newest, earlier: (earlier | bit(newest - packet - 1)) >>> 0 };
	return { newest: packet, earlier: Math.imul((earlier << 1) | 1, bit(packet - newest - 1)) >>> 0 };
}

/** A shift in JavaScript wraps around, where this gives zero. */
function bit(index: number): number {
	return index >= 0 && index < 32 ? 1 << index : 0;
}
