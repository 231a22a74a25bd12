import type { Angle } from "./angle.js";
import { rotateLeft, unit } from "./exact.js";
import type { Num } from "./num.js";

/** How many draws it takes for similar seeds to look unrelated. */
const warmUp = 12;

/** Go's fixed.Rand, the SFC32 generator. It is predictable, so never draw a secret from it. */
export class Rand {
	constructor(
		public a: number,
		public b: number,
		public c: number,
		public counter: number,
	) {}

	/** Returns the generator for a seed, such as a match's. */
	static seeded(seed: bigint): Rand {
		const rand = new Rand(0, Number(BigInt.asUintN(32, seed)), Number(BigInt.asUintN(32, seed >> 32n)), 1);
		for (let i = 0; i < warmUp; i++) rand.uint32();
		return rand;
	}

	/** Returns a copy, which goes on to draw the same numbers. */
	clone(): Rand {
		return new Rand(this.a, this.b, this.c, this.counter);
	}

	uint32(): number {
		const out = (this.a + this.b + this.counter) >>> 0;
		this.a = (this.b ^ (this.b >>> 9)) >>> 0;
		this.b = (this.c * 9) >>> 0;
		this.c = (rotateLeft(this.c, 21) + out) >>> 0;
		this.counter = (this.counter + 1) >>> 0;
		return out;
	}

	/** Draws from 0 up to but not including n, without bias. */
	intN(n: number): number {
		if (!Number.isInteger(n) || n < 1 || n > 0x7fffffff) throw new RangeError(`intN(${n}): want a whole number from 1 to 2147483647`);
		return this.#below(n);
	}

	/** Draws from low up to but not including high. If that range is empty it returns low and draws nothing. */
	range(low: Num, high: Num): Num {
		return high > low ? low + this.#below(high - low) : low;
	}

	/** Returns true with probability p. */
	chance(p: Num): boolean {
		return this.#below(unit) < p;
	}

	angle(): Angle {
		return this.#below(65536);
	}

	/** Puts the items in random order, in place. */
	shuffle<T>(items: T[]): T[] {
		for (let i = items.length - 1; i > 0; i--) {
			const j = this.intN(i + 1);
			[items[i], items[j]] = [items[j] as T, items[i] as T];
		}
		return items;
	}

	/** Rejects the 2³² mod n lowest draws, which leaves a multiple of n. */
	#below(n: number): number {
		for (;;) {
			const draw = this.uint32();
			if (draw >= 2 ** 32 % n) return draw % n;
		}
	}
}
