import { SkirmishError } from "../errors.js";

/** The most items in a list on the wire. */
const maxItems = 256;

const encoder = new TextEncoder();
// A leading U+FEFF is the writer's own text.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function toUtf8(text: string): Uint8Array {
	return encoder.encode(text);
}

export function fromUtf8(bytes: Uint8Array): string {
	return decoder.decode(bytes);
}

/** Reads big-endian fields in order, as Go's encoding/binary writes them. Reading past the end throws `malformed`. */
export class Reader {
	readonly #data: Uint8Array;
	readonly #view: DataView;
	#at = 0;

	constructor(data: Uint8Array) {
		this.#data = data;
		this.#view = new DataView(data.buffer, data.byteOffset, data.byteLength);
	}

	/** How many bytes are unread. */
	get left(): number {
		return this.#data.length - this.#at;
	}

	u8(): number {
		return this.#view.getUint8(this.#take(1));
	}

	i8(): number {
		return this.#view.getInt8(this.#take(1));
	}

	u16(): number {
		return this.#view.getUint16(this.#take(2));
	}

	i16(): number {
		return this.#view.getInt16(this.#take(2));
	}

	u32(): number {
		return this.#view.getUint32(this.#take(4));
	}

	i32(): number {
		return this.#view.getInt32(this.#take(4));
	}

	u64(): bigint {
		return this.#view.getBigUint64(this.#take(8));
	}

	f64(): number {
		return this.#view.getFloat64(this.#take(8));
	}

	bool(): boolean {
		return this.u8() !== 0;
	}

	/** Returns the next bytes, or all that are left, without copying them. */
	bytes(length: number = this.left): Uint8Array {
		return this.#data.subarray(this.#take(length), this.#at);
	}

	/** A `u8` length, then that much UTF-8. */
	text(): string {
		return fromUtf8(this.bytes(this.u8()));
	}

	/** A `u16` count of at most 256, then the items. */
	list<T>(item: () => T): T[] {
		const length = this.u16();
		if (length > maxItems) throw new SkirmishError("malformed", `a list has ${length} items; the limit is ${maxItems}`);
		return Array.from({ length }, item);
	}

	/** Throws unless everything has been read. */
	end(): void {
		if (this.left > 0) throw new SkirmishError("malformed", `${this.left} bytes follow the last field`);
	}

	#take(length: number): number {
		if (length > this.left) throw new SkirmishError("malformed", `the data stops short, after ${this.#data.length} bytes`);
		this.#at += length;
		return this.#at - length;
	}
}

/** Writes big-endian fields in order. A negative number is written in two's complement, so each size needs one method. */
export class Writer {
	readonly #bytes: number[] = [];

	u8(n: number): this {
		this.#bytes.push(n & 0xff);
		return this;
	}

	u16(n: number): this {
		return this.u8(n >> 8).u8(n);
	}

	u32(n: number): this {
		return this.u16(n >> 16).u16(n);
	}

	bool(value: boolean): this {
		return this.u8(value ? 1 : 0);
	}

	bytes(data: Uint8Array): this {
		for (const byte of data) this.#bytes.push(byte);
		return this;
	}

	/** A `u8` length, then that much UTF-8. */
	text(text: string): this {
		const data = toUtf8(text);
		if (data.length > 0xff) throw new RangeError(`the text has ${data.length} bytes; the limit is 255`);
		return this.u8(data.length).bytes(data);
	}

	finish(): Uint8Array {
		return Uint8Array.from(this.#bytes);
	}
}
