// Rows as bits: the words that differ, field by field.

import { BitReader, BitWriter, malformed } from "./bits.js";
import type { Layout, Row } from "./schema.js";

/** Changes a row as a delta says. */
export function readDelta(bits: BitReader, layout: Layout, row: Row): Row {
	let start = 0;
	for (const end of layout.ends) {
		const several = end - start !== 1;
		for (let left = !bits.bool() ? 0 : several ? 1 + bits.small() : 1, at = start; left > 0; left--, at++) {
			if (several) at += bits.small();
			if (at >= end) throw malformed(`a change lies outside its field of ${layout.name}`);
			const zigzag = bits.wide();
			row[at] = (row[at] ?? 0) + ((zigzag >>> 1) ^ -(zigzag & 1));
		}
		start = end;
	}
	return row;
}

/** Writes a row as its delta from zeros, which is the only kind that a client sends. */
export function writeRow(bits: BitWriter, layout: Layout, row: Row): BitWriter {
	let start = 0;
	for (const end of layout.ends) {
		const field = row.subarray(start, end);
		const changed = [...field.entries()].filter(([, word]) => word !== 0);
		const several = field.length > 1;
		bits.bool(changed.length > 0);
		if (several && changed.length > 0) bits.small(changed.length - 1);
		let next = 0;
		for (const [at, word] of changed) {
			if (several) bits.small(at - next);
			bits.wide(((word << 1) ^ (word >> 31)) >>> 0);
			next = at + 1;
		}
		start = end;
	}
	return bits;
}

/** Returns the data of a command. */
export function encodeRow(layout: Layout, row: Row): Uint8Array {
	return writeRow(new BitWriter(), layout, row).finish();
}

/** Reads the data of an event. */
export function decodeRow(layout: Layout, data: Uint8Array): Row {
	const bits = new BitReader(data);
	const row = readDelta(bits, layout, new Uint32Array(layout.words));
	if (!bits.done) throw malformed(`${data.length} bytes are not a ${layout.name}`);
	return row;
}
