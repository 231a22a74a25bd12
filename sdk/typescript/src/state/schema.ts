// Reads the description of a game's types, and works out where each lies in a row.

import { SkirmishError } from "../errors.js";
import { fromUtf8 } from "../wire/bytes.js";
import { malformed } from "./bits.js";

const maxWords = 2048;
const maxDepth = 16;
const maxKinds = 256;
/** Bounds the work of unpacking a type whose parts take no words, such as arrays of empty structs. */
const maxParts = 4 * maxDepth * maxWords;

/** A value as 32-bit words. The zero value of any type is a row of zeros. */
export type Row = Uint32Array;

/** A struct as an object, whose keys are the Go fields' names. */
export type Struct = Record<string, unknown>;

interface Described {
	name?: string;
	kind: string;
	len?: number;
	step?: number;
	min?: number;
	max?: number;
	turn?: number;
	smooth?: boolean;
	position?: boolean;
	of?: Described;
	fields?: Described[];
}

interface Measured {
	name: string;
	/** For errors, as in "Hero.Bag[].Count". */
	path: string;
	words: number;
	parts: number;
}

export interface Numeric extends Measured {
	form: "integer" | "stepped" | "float";
	/** The size of the Go type. */
	bits: number;
	signed: boolean;
	/** Whether its values are bigints. */
	big: boolean;
	step: number;
	min: number;
	max: number;
	turn: number;
	smooth: boolean;
	position: boolean;
}

export type Type =
	| Numeric
	| (Measured & { form: "bool" })
	| (Measured & { form: "string"; length: number })
	| (Measured & { form: "array" | "slice"; length: number; of: Type })
	| (Measured & { form: "struct"; fields: Type[] });

/** How one struct lies in a row. */
export interface Layout {
	name: string;
	type: Type;
	/** How many words come ahead of the struct's own: one in an entity. */
	lead: number;
	words: number;
	/** Where each field ends. The lead counts as one. */
	ends: number[];
	/** An entity's x and y, or nothing. */
	axes: { type: Numeric; at: number }[];
}

export interface Schema {
	input: Layout;
	entities: Layout[];
	commands: Layout[];
	events: Layout[];
}

/** Throws `malformed` unless the bytes are a schema's JSON. */
export function parseSchema(json: Uint8Array): Schema {
	const list = (kinds: Described[], lead: number): Layout[] => {
		if (kinds.length > maxKinds) throw malformed(`the schema has ${kinds.length} types in one list; the limit is ${maxKinds}`);
		return kinds.map((kind) => arrange(kind, lead));
	};
	try {
		const { input, entities, commands, events } = JSON.parse(fromUtf8(json));
		return { input: arrange(input, 0), entities: list(entities, 1), commands: list(commands, 0), events: list(events, 0) };
	} catch (cause) {
		throw cause instanceof SkirmishError ? cause : new SkirmishError("malformed", "the schema is not valid", { cause });
	}
}

/** Finds a type by its Go name. */
export function named(layouts: Layout[], name: string, role: string): Layout {
	const layout = layouts.find((layout) => layout.name === name);
	if (layout) return layout;
	throw new TypeError(`the game has no ${role} ${name}; it has ${layouts.map(({ name }) => name).join(", ") || "none"}`);
}

function arrange(described: Described, lead: number): Layout {
	const type = measure(described, `${described.name}`, 0);
	if (type.form !== "struct") throw malformed(`${type.path} is not a struct`);
	const ends = lead > 0 ? [lead] : [];
	for (const field of type.fields) ends.push((ends.at(-1) ?? 0) + field.words);
	return { name: type.name, type, lead, words: lead + type.words, ends, axes: lead > 0 ? axesOf(type, lead) : [] };
}

function axesOf(type: Type, at: number): Layout["axes"] {
	if ("position" in type) return type.position ? [{ type, at }] : [];
	const parts = type.form === "struct" ? type.fields : type.form === "array" ? Array<Type>(type.length).fill(type.of) : [];
	let end = at;
	return parts.flatMap((part) => {
		end += part.words;
		return axesOf(part, end - part.words);
	});
}

function measure(described: Described, path: string, depth: number): Type {
	const { name = "", len: length = 0 } = described;
	if (depth > maxDepth || !Number.isInteger(length) || length < 0 || `${name}` === "__proto__") {
		throw malformed(`${path} has no valid description`);
	}
	const type = measureKind(described, { name, path, words: 1, parts: 1 }, length, depth);
	if (type.words > maxWords || type.parts > maxParts) throw malformed(`${path} takes over ${maxWords} words, which is the limit`);
	return type;
}

function measureKind(described: Described, base: Measured, length: number, depth: number): Type {
	const { kind, step = 0, min = -Infinity, max = Infinity, turn = 0, smooth = false, position = false } = described;
	if (kind === "bool") return { ...base, form: kind };
	if (kind === "string") return { ...base, form: kind, length, words: 1 + Math.ceil(length / 4) };
	if ((kind === "array" || kind === "slice") && described.of) {
		const of = measure(described.of, `${base.path}[]`, depth + 1);
		return { ...base, form: kind, length, of, words: length * of.words + (kind === "slice" ? 1 : 0), parts: 1 + length * of.parts };
	}
	if (kind === "struct") {
		const fields = (described.fields ?? []).map((field) => measure(field, `${base.path}.${field.name}`, depth + 1));
		const total = (key: "words" | "parts"): number => fields.reduce((sum, field) => sum + field[key], 0);
		return { ...base, form: kind, fields, words: total("words"), parts: 1 + total("parts") };
	}
	if (!/^(u?int(8|16|32|64)?|float(32|64))$/.test(kind)) throw malformed(`${base.path} is of the unknown kind ${JSON.stringify(kind)}`);
	const bits = Number(kind.replace(/\D/g, "") || 64);
	const form = !kind.startsWith("float") ? "integer" : step > 0 ? "stepped" : "float";
	const words = bits === 64 && form !== "stepped" ? 2 : 1;
	return { ...base, form, words, bits, signed: kind[0] !== "u", big: kind.endsWith("int64"), step, min, max, turn, smooth, position };
}
