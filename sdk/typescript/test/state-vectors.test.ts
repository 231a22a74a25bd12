import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Rand, SkirmishError } from "@skirmish/sdk";
import { decodeRow, encodeRow } from "../src/state/delta.js";
import { Mirror } from "../src/state/mirror.js";
import { pack } from "../src/state/pack.js";
import { named, parseSchema } from "../src/state/schema.js";
import { ownerOf } from "../src/state/timeline.js";
import { exactly, unpack } from "../src/state/unpack.js";
import { encodeSteer } from "../src/state/uplink.js";

const lines = readFileSync(new URL("../../../internal/state/vectors/testdata/vectors.jsonl", import.meta.url), "utf8")
	.trim()
	.split("\n")
	.map((line) =>
		JSON.parse(line, (_, value) => (typeof value === "string" && /^-?\d+n$/.test(value) ? BigInt(value.slice(0, -1)) : value)),
	);

function vectors(kind: string) {
	const found = lines.filter(({ vector }) => vector === kind);
	assert.notEqual(found.length, 0);
	return found;
}

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const unhex = (text: string) => Buffer.from(text, "hex");
const parse = (described: unknown) => parseSchema(Buffer.from(JSON.stringify(described)));

const [{ schema: described, rate }] = vectors("schema");
const schema = parse(described);
const everything = named(schema.commands, "Everything", "command");

function stateAt(mirror: Mirror, moment: number) {
	return Object.fromEntries(
		[...mirror.entities].flatMap(([id, entity]) => {
			const blend = entity.at(moment);
			return blend ? [[id, { type: entity.layout.name, owner: ownerOf(blend.from), value: unpack(entity.layout, blend) }]] : [];
		}),
	);
}

test("commands are encoded and decoded as Go does", () => {
	for (const { type, given, data, received } of vectors("command")) {
		const layout = named(schema.commands, type, "command");
		assert.equal(hex(encodeRow(layout, pack(layout, given))), data);
		assert.deepEqual(unpack(layout, exactly(decodeRow(layout, unhex(data)))), received);
	}
});

test("steers are encoded as Go does", () => {
	for (const { ack, first, inputs, data } of vectors("steer")) {
		const packed = inputs.map(({ seen, input }) => ({ seen, row: pack(schema.input, input) }));
		assert.equal(hex(encodeSteer(schema.input, ack, first, packed)), data);
	}
});

test("packets give the states that they give in Go", () => {
	const mirror = new Mirror(schema.entities, rate);
	for (const { data, ack, tick, input, avatar, state, before } of vectors("packet")) {
		mirror.apply(unhex(data));
		assert.deepEqual([mirror.ack, mirror.latest.tick, mirror.latest.input, mirror.latest.avatar], [ack, tick, input, avatar]);
		assert.deepEqual([stateAt(mirror, tick), stateAt(mirror, tick - 0.5)], [state, before], `tick ${tick}`);
	}
});

test("what Go's types could not hold is rounded, clamped or named", () => {
	const { I8, U8, U64, I16, Capped } = unpack(everything, exactly(pack(everything, { I8: 300, U8: -1, U64: 1e30, I16: 2.6 })));
	assert.deepEqual([I8, U8, U64, I16, Capped], [127, 0, 2n ** 64n - 1n, 3, Math.fround(0.05)]);
	for (const [value, message] of [
		[{ F32: Number.NaN }, /Everything.F32 is not a finite number/],
		[{ F32: 1e39 }, /Everything.F32 is not a finite number/],
		[{ Point: { x: 1 } }, /Everything.Point has no field x; it has X, Y/],
		[{ Text: "é".repeat(33) }, /Everything.Text has 66 bytes; the limit is 64/],
		[{ Slice: [1, 2, 3, 4] }, /4 elements; the limit is 3/],
		[{ Slice: ["1"] }, /Everything.Slice\[\] must be a number/],
	] as const) {
		assert.throws(() => pack(everything, value), message);
	}
});

test("a bad schema is refused", () => {
	const withField = (field: unknown) => ({ ...described, input: { name: "In", kind: "struct", fields: [field] } });
	const hollow = (of: unknown) => ({ kind: "array", len: 8000, of });
	for (const [bad, detail] of [
		[null, /not valid/],
		[withField({ name: "A", kind: "map" }), /In.A is of the unknown kind "map"/],
		[withField({ name: "A", kind: "string", len: 1e6 }), /over 2048 words/],
		[withField(hollow(hollow({ kind: "struct" }))), /over 2048 words/],
		[withField({ name: "__proto__", kind: "struct" }), /no valid description/],
	] as const) {
		assert.throws(() => parse(bad), { code: "malformed", detail });
	}
});

test("a mutated stream is shown, or refused with a code", () => {
	const rand = Rand.seeded(1n);
	let refused = 0;
	for (let i = 0; i < 2000; i++) {
		const packets = vectors("packet").map(({ data }) => unhex(data));
		const mutant = packets[rand.intN(packets.length)];
		mutant[rand.intN(mutant.length)] = rand.intN(256);
		const mirror = new Mirror(schema.entities, rate);
		try {
			for (const packet of packets) mirror.apply(packet);
		} catch (error) {
			assert.ok(error instanceof SkirmishError, `${hex(mutant)}: ${error}`);
			refused++;
		}
		stateAt(mirror, mirror.latest.tick - 0.5);
	}
	assert.ok(refused > 0 && refused < 2000);
});
