import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@skirmish/sdk";
import { startServer, until } from "@skirmish/testing";

const config = `queues:
  - {name: duel, game: relay, regions: [us, eu], private_rooms: {enabled: true}}
  - {name: ranked, game: relay}
`;

test("a private room, against the real server", async (t) => {
	const server = await startServer(t, { config, flags: ["--region", "eu"] });
	const [host, friend, stranger] = Array.from({ length: 3 }, () => new Client({ lobby: server.url }));
	await until("a node to ping", async () => "eu" in (await host.measurePings("duel")));
	await assert.rejects(host.hostPrivate({ queue: "ranked" }), { code: "private_rooms_disabled" });
	await assert.rejects(host.playPrivate(), { code: "not_member" });

	const { code } = (await host.hostPrivate({ queue: "duel" })).privateRoom;
	await assert.rejects(host.startPrivate({ bots: true }), { code: "rules_not_met", message: /bot/ });
	await stranger.joinPrivate(code.toLowerCase());
	const kicked = assert.rejects(stranger.playPrivate(), { code: "private_kicked" });
	const fresh = (await host.kickPrivate((await stranger.me()).id)).privateRoom.code;
	await kicked;
	await assert.rejects(stranger.joinPrivate(code), { code: "unknown_private_room" });

	const { members, hosting } = (await friend.joinPrivate(fresh, { heroId: 7 })).privateRoom;
	assert.deepEqual([hosting, members.map((member) => member.team), members[1].heroId], [false, [0, 1], 7]);
	for (const { playerId, team } of members) await host.setTeam(playerId, 1 - team);
	const entering = Promise.all([host.playPrivate(), friend.playPrivate()]);
	await assert.rejects(friend.startPrivate(), { code: "not_host" });
	await host.startPrivate();
	const rooms = await entering;
	const { region, privateRoom } = await friend.status();
	assert.deepEqual([rooms[0].team, rooms[1].team, region, privateRoom.roomId], [1, 0, "eu", rooms[0].id]);
	assert.equal((await friend.leavePrivate()).privateRoom, undefined);
	for (const room of rooms) room.close();
});
