import { toUtf8 } from "../wire/bytes.js";
import { rotateLeft } from "./exact.js";
import type { Rand } from "./rand.js";
import type { Vec } from "./vec.js";

/** Go's fixed.Hash: 32-bit MurmurHash3 over the words fed to it. It finds drift, and does not resist forgery. */
export class Hash {
	#state = 0;
	#size = 0;

	/** Feeds one word: also a `Num` or an `Angle`. */
	uint32(word: number): this {
		const mixed = Math.imul(rotateLeft(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
		this.#state = (Math.imul(rotateLeft(this.#state ^ mixed, 13), 5) + 0xe6546b64) | 0;
		this.#size = (this.#size + 4) | 0;
		return this;
	}

	/** Feeds 64 bits, as Go's `Int` and `Uint64` do. */
	int(n: number | bigint): this {
		const wide = BigInt(n);
		return this.uint32(Number(BigInt.asUintN(32, wide))).uint32(Number(BigInt.asUintN(32, wide >> 32n)));
	}

	bool(value: boolean): this {
		return this.uint32(value ? 1 : 0);
	}

	vec(v: Vec): this {
		return this.uint32(v.x).uint32(v.y);
	}

	rand(r: Rand): this {
		return this.uint32(r.a).uint32(r.b).uint32(r.c).uint32(r.counter);
	}

	/** Feeds the length of the data, then the data. */
	bytes(data: Uint8Array): this {
		const at = (i: number): number => data[i] ?? 0;
		this.uint32(data.length);
		for (let i = 0; i < data.length; i += 4) this.uint32(at(i) | (at(i + 1) << 8) | (at(i + 2) << 16) | (at(i + 3) << 24));
		return this;
	}

	text(text: string): this {
		return this.bytes(toUtf8(text));
	}

	/** Returns the checksum of what was fed so far. */
	sum(): number {
		let sum = this.#state ^ this.#size;
		sum = Math.imul(sum ^ (sum >>> 16), 0x85ebca6b);
		sum = Math.imul(sum ^ (sum >>> 13), 0xc2b2ae35);
		return (sum ^ (sum >>> 16)) >>> 0;
	}
}
