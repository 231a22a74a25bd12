// Rows as objects.

import { fromUtf8 } from "../wire/bytes.js";
import type { Layout, Numeric, Row, Struct, Type } from "./schema.js";

/** A moment between two rows. Smooth numbers lie `fraction` of the way, and the rest is `from`'s. */
export interface Blend {
	from: Row;
	to: Row;
	fraction: number;
	/** Added to the position. */
	shift?: readonly number[];
}

const scratch = new DataView(new ArrayBuffer(8));

export function exactly(row: Row): Blend {
	return { from: row, to: row, fraction: 0 };
}

/** Sets an object's fields, and uses its arrays and inner objects again. Any words are safe. */
export function unpack(layout: Layout, blend: Blend, into: Struct = {}): Struct {
	return read(layout, layout.type, blend, layout.lead, into) as Struct;
}

/** Returns the position that `unpack` would give, before its shift. */
export function locate(layout: Layout, blend: Blend): number[] {
	return layout.axes.map(({ type, at }) => between(type, blend, at));
}

/** Brings an angle that is within one turn of zero into the half turn on either side. */
export function shortest(angle: number, turn: number): number {
	return angle >= turn / 2 ? angle - turn : angle < -turn / 2 ? angle + turn : angle;
}

function read(layout: Layout, type: Type, blend: Blend, at: number, old: unknown): unknown {
	const first = blend.from[at] ?? 0;
	switch (type.form) {
		case "bool":
			return first !== 0;
		case "string": {
			const byte = (_: unknown, i: number): number => (blend.from[at + 1 + (i >> 2)] ?? 0) >>> (8 * (i & 3));
			return fromUtf8(Uint8Array.from({ length: Math.min(first, type.length) }, byte));
		}
		case "struct": {
			const struct = (typeof old === "object" && old ? old : {}) as Struct;
			let next = at;
			for (const field of type.fields) {
				struct[field.name] = read(layout, field, blend, next, struct[field.name]);
				next += field.words;
			}
			return struct;
		}
		case "array":
		case "slice": {
			const sliced = type.form === "slice";
			const items: unknown[] = Array.isArray(old) ? old : [];
			items.length = sliced ? Math.min(first, type.length) : type.length;
			const inner = sliced && blend.to[at] !== first ? exactly(blend.from) : blend; // its elements may have moved
			const start = sliced ? at + 1 : at;
			for (let i = 0; i < items.length; i++) items[i] = read(layout, type.of, inner, start + i * type.of.words, items[i]);
			return items;
		}
		default: {
			const shift = (type.position && blend.shift?.[layout.axes[0]?.at === at ? 0 : 1]) || 0;
			return readNumber(type, blend, at, shift);
		}
	}
}

function readNumber(type: Numeric, blend: Blend, at: number, shift: number): number | bigint {
	const value = shift === 0 ? between(type, blend, at) : between(type, blend, at) + shift;
	if (type.form !== "integer") return type.bits === 32 ? Math.fround(value) : value;
	const whole = numberAt(type, blend.from, at);
	const moved = type.smooth ? Math.sign(value - whole) * Math.round(Math.abs(value - whole)) : 0;
	if (!type.big) return whole + moved;
	load(blend.from, at);
	return (type.signed ? scratch.getBigInt64(0, true) : scratch.getBigUint64(0, true)) + BigInt(moved);
}

function between(type: Numeric, { from, to, fraction }: Blend, at: number): number {
	const start = numberAt(type, from, at);
	if (!type.smooth || fraction === 0) return start;
	const way = numberAt(type, to, at) - start;
	return type.turn > 0 ? shortest(start + shortest(way, 2 * Math.PI) * fraction, 2 * Math.PI) : start + way * fraction;
}

function numberAt(type: Numeric, row: Row, at: number): number {
	const low = row[at] ?? 0;
	if (type.form === "stepped") return (low | 0) * type.step;
	if (type.form === "float") return type.words === 1 ? load(row, at).getFloat32(0, true) : load(row, at).getFloat64(0, true);
	if (type.words === 1) return type.signed ? low | 0 : low;
	const high = row[at + 1] ?? 0;
	return (type.signed ? high | 0 : high) * 2 ** 32 + low;
}

function load(row: Row, at: number): DataView {
	scratch.setUint32(0, row[at] ?? 0, true);
	scratch.setUint32(4, row[at + 1] ?? 0, true);
	return scratch;
}
