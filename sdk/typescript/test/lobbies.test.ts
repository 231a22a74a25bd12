import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { Client, type Status } from "@skirmish/sdk";
import { startServer } from "@skirmish/testing";

test("a client moves on from lobbies that are dead, stopping or hung, and from no other", async (t) => {
	const server = await startServer(t);
	t.mock.method(Math, "random", () => 0); // start at the first
	const reached: string[] = [];
	const lobby = async (name: string, answer: RequestListener): Promise<string> => {
		const broken = createServer((request, response) => {
			reached.push(name);
			answer(request, response);
		});
		await once(broken.listen(0, "127.0.0.1"), "listening");
		t.after(() => broken.close().closeAllConnections());
		return `http://127.0.0.1:${(broken.address() as AddressInfo).port}`;
	};
	const dead = await lobby("dead", (request) => request.destroy());
	const stopping = await lobby("stopping", (_, response) => response.writeHead(503).end('{"code": "unavailable"}'));
	const hung = await lobby("hung", () => {});
	const full = await lobby("full", (_, response) => response.writeHead(503).end('{"code": "queue_full"}'));

	const ann = new Client({ lobby: [dead, stopping, hung, server.url] });
	const bob = new Client({ lobby: `${hung}/, ${server.url}` });
	await assert.rejects(bob.login({ signal: AbortSignal.timeout(1000) }), { name: "TimeoutError" });
	const rooms = await Promise.all([ann.play({ queue: "relay" }), bob.play({ queue: "relay" })]);
	assert.equal(rooms[0].id, rooms[1].id);
	assert.deepEqual(reached, ["hung", "dead", "stopping", "hung"]);
	for (const room of rooms) room.close();

	await assert.rejects(new Client({ lobby: [full, server.url] }).login(), { code: "queue_full" });
	await assert.rejects(new Client({ lobby: [stopping, dead] }).login(), { code: "unreachable" });
	assert.throws(() => new Client({ lobby: [server.url, "host:7400"] }), /"host:7400"/);
	assert.throws(() => new Client({ lobby: [] }), TypeError);
});

test("a search is told when its logic version is retired, though the revision stands", async (t) => {
	let polls = 0;
	const lobby = createServer((request, response) => {
		const outdated = request.url?.includes("since") && ++polls > 1 ? { outdated: true } : {};
		response.end(JSON.stringify({ token: "t", state: "queued", revision: 2, ...outdated }));
	});
	await once(lobby.listen(0, "127.0.0.1"), "listening");
	t.after(() => lobby.close().closeAllConnections());
	const told = new AbortController();
	const onStatus = ({ outdated }: Status): void => {
		if (outdated) told.abort();
	};
	const client = new Client({ lobby: `http://127.0.0.1:${(lobby.address() as AddressInfo).port}` });
	await assert.rejects(client.play({ queue: "relay" }, { signal: told.signal, onStatus }), { name: "AbortError" });
	assert.equal(polls, 2);
});
