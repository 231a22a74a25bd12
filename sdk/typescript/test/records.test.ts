import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, Frames } from "@skirmish/sdk";
import { startServer } from "@skirmish/testing";

test("a match is on the leaderboard and in the history, page by page", async (t) => {
	const server = await startServer(t, { config: "queues: [{name: relay, game: relay}]" });
	const [ann, bob] = [new Client({ lobby: server.url }), new Client({ lobby: server.url })];
	const { id } = await ann.setName("安");
	assert.deepEqual(await ann.leaderboard("relay"), { standings: [], players: 0, me: undefined });
	await assert.rejects(ann.leaderboard("other"), { code: "unknown_queue" });

	const rooms = await Promise.all([ann.play({ queue: "relay", heroId: 4 }), bob.play({ queue: "relay" })]);
	for (const room of rooms) new Frames(room).vote(rooms[0].team === 0 ? [1, 2] : [2, 1]);
	await rooms[0].result();
	await rooms[0].counted();

	const first = await bob.leaderboard("relay", { limit: 1 });
	assert.deepEqual([first.standings, first.me?.rank], [[{ rank: 1, playerId: id, name: "安", rating: 1516, games: 1 }], 2]);
	const second = await bob.leaderboard("relay", { after: first.next });
	assert.deepEqual([second.standings, second.next], [[first.me], undefined]);

	const { matches, next } = await bob.matches();
	assert.deepEqual([matches.length, matches[0].roomId, matches[0].outcome, next], [1, rooms[0].id, "finished", undefined]);
	const winner = { playerId: id, name: "安", seat: rooms[0].seat, team: rooms[0].team, heroId: 4, rank: 1, rating: 1500, ratingChange: 16 };
	assert.deepEqual(matches[0].seats[rooms[0].seat], winner);
});
