import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, parseReplay, StatePlayback, StateSession } from "@skirmish/sdk";
import { startServer, until } from "@skirmish/testing";

const config = "queues: [{name: arena, game: arena, team_size: 2, backfill: true}]";

test("a waiting player takes over a leaver's seat", { timeout: 30_000 }, async (t) => {
	const server = await startServer(t, { config });
	const clients = Array.from({ length: 6 }, () => new Client({ lobby: server.url }));
	const [joiner, purist] = clients.splice(4);
	const ticket = { queue: "arena" };
	const rooms = await Promise.all(clients.map((client) => client.play(ticket)));
	const [left, witness] = rooms;
	const scene = new StateSession(witness);
	const joins: string[] = [];
	scene.onJoin((seat) => joins.push(scene.match.seats[seat].name));

	await purist.enqueue({ ...ticket, noBackfill: true });
	await joiner.setName("Ada");
	await left.surrender();
	const room = await joiner.play(ticket);
	assert.deepEqual([room.id, room.seat, room.late, witness.late], [left.id, left.seat, true, false]);
	assert.deepEqual([(await joiner.status()).late, (await purist.status()).state], [true, "queued"]);
	const own = new StateSession(room);
	await until("the joiner has a hero, and is known", () => {
		own.update();
		return own.avatar > 0 && joins.length > 0;
	});
	assert.deepEqual(joins, ["Ada"]);

	for (const other of rooms) if (other.team !== room.team) await other.surrender();
	assert.equal((await room.result()).ranks[room.team], 1);
	await room.counted();
	const late = (await joiner.matches()).matches[0].seats[4];
	assert.deepEqual([late.seat, late.joinedAt instanceof Date, late.ratingChange], [room.seat, true, undefined]);

	const playback = new StatePlayback(await parseReplay(await until("the replay", () => joiner.replay(room.id).catch(() => undefined))));
	const nameAt = (position: number): string => {
		playback.seek(position);
		return playback.match.seats[room.seat].name;
	};
	assert.deepEqual([nameAt(playback.length), nameAt(0)], ["Ada", ""]);
});
