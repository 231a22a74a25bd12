import type { Layout, Row } from "./schema.js";
import { type Blend, exactly } from "./unpack.js";

interface Version {
	/** The tick at which the row came, and the last at which it is known to have held. */
	tick: number;
	held: number;
	/** It never changes, and is undefined for an entity that has gone. */
	row: Row | undefined;
}

/** For how many ticks both ends remember an entity's rows. */
export function historyOf(tickRate: number): number {
	return Math.max(tickRate, 16);
}

/** Returns the seat that owns the entity of a row, or -1. */
export function ownerOf(row: Row): number {
	return ((row[0] ?? 0) & 0x1ff) - 2;
}

/** The recent rows of one entity. Each is in force until the next. */
export class Timeline {
	readonly #versions: Version[] = [];

	constructor(
		readonly layout: Layout,
		private readonly history: number,
	) {}

	/** The newest row, unless the entity has gone. */
	get latest(): Row | undefined {
		return this.#versions.at(-1)?.row;
	}

	/** Whether the entity went so long before a tick that nothing can refer to it. */
	forgotten(tick: number): boolean {
		return !this.latest && (this.#versions.at(-1)?.tick ?? 0) + this.history < tick;
	}

	put(tick: number, row: Row | undefined): void {
		const versions = this.#versions;
		if (versions.at(-1)?.tick === tick) versions.pop();
		while ((versions[1]?.tick ?? Infinity) + this.history <= tick) versions.shift();
		versions.push({ tick, held: tick, row });
	}

	/** Returns the row in force at a tick, and notes that it is known to have lasted until then. */
	confirm(tick: number): Row | undefined {
		const version = this.#versions[this.#find(tick)];
		if (version) version.held = Math.max(version.held, tick);
		return version?.row;
	}

	/** Returns the entity at a moment, counted in ticks, unless it was not there. */
	at(moment: number): Blend | undefined {
		const index = this.#find(moment);
		const [from, to] = [this.#versions[index], this.#versions[index + 1]];
		if (!from?.row) return undefined;
		// The first word differs after a teleport.
		if (moment <= from.held || !to?.row || to.row[0] !== from.row[0]) return exactly(from.row);
		return { from: from.row, to: to.row, fraction: (moment - from.held) / (to.tick - from.held) };
	}

	#find(moment: number): number {
		return this.#versions.findLastIndex(({ tick }) => tick <= moment);
	}
}
