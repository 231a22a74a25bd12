// The bit codes of docs/state-protocol.md. Bits fill each byte from its least significant.

import { SkirmishError } from "../errors.js";

export function malformed(detail: string): SkirmishError {
	return new SkirmishError("malformed", detail);
}

export class BitWriter {
	readonly #bytes: number[] = [];
	#length = 0;

	/** Writes the low bits of a number, 32 at most. */
	bits(value: number, count: number): this {
		for (let i = 0; i < count; i++, this.#length++) {
			const at = this.#length >> 3;
			this.#bytes[at] = (this.#bytes[at] ?? 0) | (((value >>> i) & 1) << (this.#length & 7));
		}
		return this;
	}

	bool(yes: boolean): this {
		return this.bits(yes ? 1 : 0, 1);
	}

	/** Writes a number that is mostly near zero. */
	small(n: number): this {
		const size = 31 - Math.clz32(n + 1);
		return this.bits(1 << size, size + 1).bits(n + 1, size);
	}

	/** Writes a number above zero, of any size. */
	wide(n: number): this {
		const size = 31 - Math.clz32(n);
		return this.bits(size, 5).bits(n, size);
	}

	finish(): Uint8Array {
		return Uint8Array.from(this.#bytes);
	}
}

/** Reading past the end throws `malformed`. */
export class BitReader {
	#at = 0;

	constructor(private readonly data: Uint8Array) {}

	/** Whether only padding is left. */
	get done(): boolean {
		const left = 8 * this.data.length - this.#at;
		return left < 8 && (this.data.at(-1) ?? 0) >> (8 - left) === 0;
	}

	bits(count: number): number {
		if (this.#at + count > 8 * this.data.length) throw malformed(`the bits stop short, after ${this.data.length} bytes`);
		let value = 0;
		for (let got = 0; got < count; ) {
			const skipped = this.#at & 7;
			const taken = Math.min(8 - skipped, count - got);
			value |= (((this.data[this.#at >> 3] ?? 0) >> skipped) & ((1 << taken) - 1)) << got;
			got += taken;
			this.#at += taken;
		}
		return value >>> 0;
	}

	bool(): boolean {
		return this.bits(1) === 1;
	}

	small(): number {
		for (let size = 0; size < 32; size++) if (this.bool()) return 2 ** size + this.bits(size) - 1;
		throw malformed("a number has over 32 bits");
	}

	wide(): number {
		const size = this.bits(5);
		return 2 ** size + this.bits(size);
	}
}
