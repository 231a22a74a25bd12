import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { Playback, parseReplay } from "@skirmish/sdk";
import { tanks } from "./world.js";

const duel = await parseReplay(readFileSync(new URL("../testdata/duel.replay", import.meta.url)));

test("the recorded duel ends on Go's checksum", () => {
	assert.equal(new Playback(duel, tanks).at(Infinity).current.checksum(), 0x36b1cc3c);
});

test("every frame of matches that Go plays now has Go's checksum", async (t) => {
	const folder = mkdtempSync(join(tmpdir(), "duels-"));
	t.after(() => rmSync(folder, { recursive: true }));
	execFileSync("go", ["run", "./testdata/record", folder], { cwd: new URL("..", import.meta.url) });
	const seen = { frames: 0, rapid: false, repair: false };
	for (const name of readdirSync(folder)) {
		const replay = await parseReplay(readFileSync(join(folder, name)));
		const playback = new Playback(replay, tanks);
		for (let frame = 1; frame <= playback.length; frame++, seen.frames++) {
			const { previous, current } = playback.at(frame);
			assert.equal(current.checksum(), replay.checksums.get(frame), `${name}, frame ${frame}`);
			seen.rapid ||= current.tanks[0].rapid > 0;
			seen.repair ||= current.tanks[0].health > previous.tanks[0].health;
		}
		assert.deepEqual(playback.at(Infinity).current.ranks(), replay.result.ranks, name);
	}
	assert.ok(seen.rapid && seen.repair, "the matches leave a pickup untested");
	t.diagnostic(`${seen.frames} frames`);
});

test("a playback seeks both ways, and names the frame that differs", () => {
	const playback = new Playback(duel, tanks);
	for (const frame of [100, 31, 30, 16, 15, 135, 2]) {
		const { previous, current, fraction } = playback.at(frame - 0.75);
		assert.deepEqual([previous.checksum(), current.checksum(), fraction], [duel.checksums.get(frame - 1), duel.checksums.get(frame), 0.25]);
	}
	const edited = { ...duel, checksums: new Map(duel.checksums).set(42, 0) };
	assert.throws(() => new Playback(edited, tanks).at(135), { code: "desync", detail: /frame 42 differs/ });
	assert.throws(() => new Playback(duel, { ...tanks, logicVersion: 2 }), { code: "wrong_game" });
});
