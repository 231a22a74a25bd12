import { Writer } from "../wire/bytes.js";
import * as encode from "../wire/encode.js";
import type { Carry } from "../wire/messages.js";

/** The most that the pieces of the log add up to, with the length that goes before each. */
const maxLog = 6 << 20;
const lengthSize = 4;
const offerSize = 1024;

/** The sealed pieces of a match that a player keeps for a node which cannot reach the lobby. */
export class Luggage {
	#log: Carry[] = [];
	#logSize = 0;
	#state: Carry | undefined;

	get empty(): boolean {
		return this.#log.length === 0 && !this.#state;
	}

	/** Takes a piece, unless it is a repeat or there is no space. */
	keep(piece: Carry): void {
		const last = piece.state ? this.#state : this.#log.at(-1);
		if (last && piece.serial <= last.serial) return;
		if (piece.state) this.#state = piece;
		else if (this.#logSize + sizeOf(piece) <= maxLog) {
			this.#log.push(piece);
			this.#logSize += sizeOf(piece);
		}
	}

	forget(through: bigint): void {
		this.#log = this.#log.filter(({ serial }) => serial > through);
		this.#logSize = this.#log.reduce((size, piece) => size + sizeOf(piece), 0);
		if (this.#state && this.#state.serial <= through) this.#state = undefined;
	}

	/** Yields the whole answer to a recall. */
	*offers(): Generator<Uint8Array> {
		const out = new Writer();
		for (const { data } of this.#log.concat(this.#state ?? [])) out.u32(data.length).bytes(data);
		const stream = out.finish();
		for (let at = 0; at < stream.length; at += offerSize) yield encode.offer(stream.subarray(at, at + offerSize));
		yield encode.offer(new Uint8Array());
	}
}

function sizeOf(piece: Carry): number {
	return lengthSize + piece.data.length;
}
