// Objects as rows. The node refuses words that Go's Pack would not have made, so this rounds and clamps as it does.

import { clamp } from "../playout/timing.js";
import { toUtf8 } from "../wire/bytes.js";
import type { Layout, Numeric, Row, Struct, Type } from "./schema.js";
import { shortest } from "./unpack.js";

/** A bound that rounding put a hair off a step still counts as on it. */
const hair = 1e-6;

const scratch = new DataView(new ArrayBuffer(8));

/** Makes the row of an object. A field that is left out is zero, and a number is clamped; what cannot travel at all throws. */
export function pack(layout: Layout, value: object): Row {
	const row = new Uint32Array(layout.words);
	write(layout.type, value, row, layout.lead);
	return row;
}

function write(type: Type, value: unknown, row: Row, at: number): void {
	const expect = (what: string, fits: boolean): void => {
		if (!fits && value !== undefined) throw new TypeError(`${type.path} must be ${what}`);
	};
	switch (type.form) {
		case "bool":
			expect("a boolean", typeof value === "boolean");
			row[at] = value ? 1 : 0;
			break;
		case "string": {
			expect("a string", typeof value === "string");
			const bytes = toUtf8(`${value ?? ""}`);
			if (bytes.length > type.length) throw new RangeError(`${type.path} has ${bytes.length} bytes; the limit is ${type.length}`);
			row[at] = bytes.length;
			for (const [i, byte] of bytes.entries()) row[at + 1 + (i >> 2)] = (row[at + 1 + (i >> 2)] ?? 0) | (byte << (8 * (i & 3)));
			break;
		}
		case "struct":
			expect("an object", typeof value === "object" && value !== null);
			writeFields(type, (value ?? {}) as Struct, row, at);
			break;
		case "array":
		case "slice": {
			expect("an array", Array.isArray(value));
			const items = (value ?? []) as unknown[];
			if (items.length > type.length) throw new RangeError(`${type.path} has ${items.length} elements; the limit is ${type.length}`);
			const [start, count] = type.form === "slice" ? [at + 1, items.length] : [at, type.length];
			if (type.form === "slice") row[at] = count;
			for (let i = 0; i < count; i++) write(type.of, items[i], row, start + i * type.of.words);
			break;
		}
		default:
			expect("a number", typeof value === "number" || typeof value === "bigint");
			writeNumber(type, (value ?? 0) as number | bigint);
			for (let i = 0; i < type.words; i++) row[at + i] = scratch.getUint32(4 * i, true);
	}
}

function writeFields({ path, fields }: Type & { form: "struct" }, struct: Struct, row: Row, at: number): void {
	const stray = Object.keys(struct).find((key) => !fields.some(({ name }) => name === key));
	if (stray) throw new TypeError(`${path} has no field ${stray}; it has ${fields.map(({ name }) => name).join(", ") || "none"}`);
	let next = at;
	for (const field of fields) {
		write(field, struct[field.name], row, next);
		next += field.words;
	}
}

/** Leaves the number's words in `scratch`. */
function writeNumber(type: Numeric, value: number | bigint): void {
	const n = type.form !== "integer" && type.bits === 32 ? Math.fround(Number(value)) : Number(value);
	if (!Number.isFinite(n)) throw new RangeError(`${type.path} is not a finite number`);
	if (type.form === "integer") scratch.setBigUint64(0, wholeOf(type, value), true);
	else if (type.form === "stepped") scratch.setInt32(0, settledSteps(type, n), true);
	else if (type.bits === 32) scratch.setFloat32(0, clamp(n, type.min, type.max), true);
	else scratch.setFloat64(0, clamp(n, type.min, type.max), true);
}

function wholeOf({ bits, signed, min, max }: Numeric, value: number | bigint): bigint {
	let whole = typeof value === "bigint" ? value : BigInt(Math.round(value));
	if (Number(whole) < min) whole = BigInt(Math.ceil(min));
	if (Number(whole) > max) whole = BigInt(Math.floor(max));
	const span = 1n << BigInt(signed ? bits - 1 : bits);
	const least = signed ? -span : 0n;
	return whole < least ? least : whole >= span ? span - 1n : whole;
}

/** Steps can be finer than a float32, and the node wants a count that survives being one. */
function settledSteps(type: Numeric, n: number): number {
	const steps = stepsOf(type, n);
	return type.bits === 32 ? stepsOf(type, Math.fround(steps * type.step)) : steps;
}

function stepsOf({ step, turn, min, max }: Numeric, n: number): number {
	const steps = Math.floor(n / step + 0.5);
	if (turn > 0) return shortest(clamp(steps, -1e18, 1e18) % turn, turn);
	return clamp(steps, Math.max(-(2 ** 31), Math.ceil(min / step - hair)), Math.min(2 ** 31 - 1, Math.floor(max / step + hair)));
}
