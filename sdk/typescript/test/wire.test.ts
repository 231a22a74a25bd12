import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Rand, SkirmishError } from "@skirmish/sdk";
import { decode } from "../src/wire/decode.js";
import * as encode from "../src/wire/encode.js";
import type { Message } from "../src/wire/messages.js";

const unhex = (text: string) => Uint8Array.from(Buffer.from(text.replaceAll(" ", ""), "hex"));
const cafe = unhex("cafe");

const page = readFileSync(new URL("../../../docs/room-protocol.md", import.meta.url), "utf8");
const documented = new Map([...page.matchAll(/^\| ([a-z ]+) \|.*\| `([0-9a-f ]+)` \|\r?$/gm)].map(([, name, hex]) => [name, unhex(hex)]));

const join = { seat: 1, frames: 0, snapshot: false, roomId: "r7", key: "key", spectator: "", epoch: 0, carries: false };
const sent: Record<string, Uint8Array> = {
	join: encode.join({ ...join, frames: 300 }),
	restart: encode.join({ ...join, snapshot: true }),
	watch: encode.join({ ...join, seat: 0, spectator: "c" }),
	rejoin: encode.join({ ...join, frames: 300, epoch: 2, carries: true }),
	offer: encode.offer(unhex("00000002 cafe")),
	checksum: encode.checksum(15, 0xdeadbeef),
	input: encode.input(cafe),
	vote: encode.vote([2, 1]),
	leave: encode.leave(),
	say: encode.say("team", "gg"),
	steer: encode.steer(cafe),
	command: encode.command(2, 258, 76_928, cafe),
	ping: encode.ping(258),
};

const received: Record<string, Message> = {
	welcome: { type: "welcome", welcome: { started: true, inputs: 258, frames: 300, epoch: 0, keep: 0 } },
	"go back": { type: "welcome", welcome: { started: true, inputs: 250, frames: 290, epoch: 3, keep: 290 } },
	hold: { type: "hold", still: true, awaited: [1], waitMs: 750 },
	"play on": { type: "hold", still: false, awaited: [], waitMs: 0 },
	carry: { type: "carry", serial: 258n, state: true, data: cafe },
	forget: { type: "forget", through: 258n },
	recall: { type: "recall" },
	snapshot: { type: "snapshot", snapshot: { frame: 300, inputs: [2, 7], state: cafe } },
	start: {
		type: "start",
		match: {
			...{ mode: "relay", frameRate: 15, checksumEvery: 30, logicVersion: 3, seed: 2n ** 64n - 2n, game: "g", settings: {}, teams: 2 },
			seats: [
				{ team: 0, heroId: 7, rating: 1500, playerId: "a", bot: false, name: "é", profile: [1], data: 2, role: "r" },
				{ team: 1, heroId: 9, rating: 1516.5, playerId: "b", bot: true, name: "", profile: undefined, data: undefined, role: "" },
			],
		},
	},
	"empty frame": { type: "frame", frame: { number: 1, events: [] } },
	frame: {
		type: "frame",
		frame: {
			number: 2,
			events: [
				{ kind: "input", seat: 0, input: cafe },
				{ kind: "away", seat: 1 },
			],
		},
	},
	end: {
		type: "end",
		result: {
			outcome: "finished",
			ranks: [1, 2],
			forfeited: [1],
			flags: [{ seat: 1, offence: "desync", frame: 45 }],
			reason: "ok",
			data: [7, undefined],
		},
	},
	refusal: { type: "refusal", code: "room_gone", reason: "no" },
	chat: { type: "chat", seat: 2, to: "all", text: "é*" },
	"chat refusal": { type: "chat_refusal", code: "rate_limited", waitMs: 750, reason: "no" },
	schema: { type: "schema", json: unhex("7b7d") },
	update: { type: "update", sure: false, data: cafe },
	record: { type: "update", sure: true, data: cafe },
	announcement: { type: "announcement", tick: 300, kind: 2, data: cafe },
	replacement: {
		type: "replacement",
		tick: 9,
		seat: 2,
		player: { playerId: "7", team: 1, heroId: 3, rating: 1500, bot: false, name: "Ada", profile: undefined, data: undefined, role: "" },
	},
	reply: { type: "reply", verdict: "rejected", reason: "no" },
	pong: { type: "pong", token: 258 },
};

test("the documented vectors", () => {
	assert.deepEqual([...documented.keys()].sort(), Object.keys({ ...sent, ...received }).sort());
	for (const [name, bytes] of Object.entries(sent)) assert.deepEqual(bytes, documented.get(name), name);
	for (const [name, message] of Object.entries(received)) assert.deepEqual(decode(documented.get(name)), message, name);
});

test("unknown types and event kinds are skipped, and bad messages named", () => {
	assert.equal(decode(unhex("ee 01")), undefined);
	assert.deepEqual(decode(unhex("83 00000001 63 00 0001 ff")), received["empty frame"]);
	assert.throws(() => decode(unhex("81 01 00000102 0000012c 00000000 00000000 00")), { code: "malformed", detail: /1 bytes follow/ });
	assert.throws(() => decode(unhex("83 00000001 01 00 ffff 00")), { code: "malformed", detail: /stops short/ });
	assert.throws(() => decode(unhex("84 01 0101")), { code: "malformed", detail: /257 items/ });
});

test("a mutated message is read, or refused with a code", () => {
	const rand = Rand.seeded(1n);
	const originals = [...documented.values()];
	for (let i = 0; i < 20_000; i++) {
		const original = originals[rand.intN(originals.length)];
		const mutant = original.slice(0, 1 + rand.intN(2 * original.length));
		mutant[rand.intN(mutant.length)] = rand.intN(256);
		try {
			decode(mutant);
		} catch (error) {
			assert.ok(error instanceof SkirmishError, `${Buffer.from(mutant).toString("hex")}: ${error}`);
		}
	}
});
