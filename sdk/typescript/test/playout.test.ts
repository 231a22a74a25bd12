import assert from "node:assert/strict";
import { test } from "node:test";
import { type Frame, type Game, type Match, Rand, type View } from "@skirmish/sdk";
import { Playout, type PlayoutConfig } from "../src/lockstep/playout.js";

/** A game that adds up its inputs, and ends at a total of 100. */
class Tally {
	constructor(public total = 0) {}
	step(frame: Frame<number>) {
		for (const event of frame.events) this.total += event.input ?? 0;
	}
	checksum = () => this.total;
	ranks = () => (this.total >= 100 ? [1, 2] : undefined);
	clone = () => new Tally(this.total);
	restore(state: Uint8Array) {
		this.total = state[0];
	}
}

const tally: Game<Tally, number> = {
	name: "tally",
	start: () => new Tally(),
	writeInput: (out, n) => out.u8(n),
	readInput: (from) => from.u8(),
};
const intervalMs = 50;

function begin(config: Partial<PlayoutConfig> = {}) {
	const said: unknown[] = [];
	const playout = new Playout(tally, {
		match: { game: "tally", logicVersion: 1, frameRate: 1000 / intervalMs, checksumEvery: 2 } as Match,
		uplink: { send: () => true, checksum: (frame, sum) => said.push({ frame, sum }), vote: (ranks) => said.push(ranks) },
		welcome: { started: false, inputs: 0, frames: 0 },
		...{ seat: 0, snapshot: undefined, predict: false, roundTripMs: 0 },
		...config,
	});
	const receive = (number: number, atMs: number, seat = 0, ...input: number[]) =>
		playout.receive({ number, events: input.length > 0 ? [{ kind: "input", seat, input: Uint8Array.from(input) }] : [] }, atMs);
	return { playout, said, receive };
}

const positionOf = (view: View<Tally>) => view.frame - 1 + view.fraction;

test("the jitter buffer shows uneven frames at an even pace", () => {
	const { playout, receive } = begin();
	const rand = Rand.seeded(1n);
	let [next, arrivalMs, position, uneven] = [1, 100, 0, 0];
	for (let nowMs = 0; nowMs < 30_000; nowMs += 10) {
		for (; arrivalMs <= nowMs; arrivalMs = Math.max(arrivalMs, ++next * intervalMs + 50 + rand.intN(120))) receive(next, arrivalMs);
		const step = positionOf(playout.update(nowMs)) - position;
		position += step;
		assert.ok(step >= 0, `it went back at ${nowMs} ms`);
		if (nowMs > 5000 && Math.abs(step - 0.2) > 0.021) uneven++;
	}
	assert.ok(uneven < 50, `${uneven} of 2,500 updates were uneven`);
	assert.ok(next - position < 6, `the view is ${next - position} frames behind`);
});

test("prediction shows an input at once, counts it once, and rolls back for another's", () => {
	const { playout, receive } = begin({ predict: true, roundTripMs: 100 });
	receive(1, 50);
	playout.send(5, 50);
	assert.deepEqual([playout.update(50).current.total, playout.confirmed.total], [5, 0]);
	receive(2, 100, 1, 20);
	assert.deepEqual([playout.update(100).current.total, playout.confirmed.total], [25, 20]);
	receive(3, 150);
	receive(4, 200, 0, 5);
	assert.deepEqual([playout.update(200).current.total, playout.confirmed.total], [25, 25]);
});

test("a restarted player catches up from a snapshot, skips a malformed input, and reports to the end", () => {
	const snapshot = { frame: 10, inputs: [3, 0], state: Uint8Array.of(40) };
	const { playout, said, receive } = begin({ snapshot, welcome: { started: true, inputs: 4, frames: 13 } });
	receive(11, 0, 0, 10);
	receive(12, 0, 1, 50, 50);
	assert.equal(playout.update(0).behind, 1);
	receive(13, 0, 1, 50);
	receive(14, 0, 1, 7);
	assert.equal(playout.update(1000).current.total, 100);
	assert.deepEqual([said, playout.settled], [[{ frame: 12, sum: 50 }, { frame: 13, sum: 100 }, [1, 2]], true]);
});
