import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { describe, type TestContext, test } from "node:test";
import { Client, type Frame, Frames, type Game, parseReplay, type Room, Session, StateSession } from "@skirmish/sdk";
import { startLobby, startNode, until } from "@skirmish/testing";

const config = "{node_lease: 4s, resume: {timeout: 2m}, queues: [{name: relay, game: relay, spectators: {delay: 0s}}]}";

/** Passes connections on to a URL on this machine, until it is cut. */
async function wire(t: TestContext, to: string): Promise<{ url: string; cut(): void }> {
	const sockets: Socket[] = [];
	const server = createServer((near) => {
		const far = connect(Number(new URL(to).port), "127.0.0.1");
		for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
		near.pipe(far).pipe(near);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	const cut = (): void => {
		server.close();
		for (const socket of sockets) socket.destroy();
	};
	t.after(cut);
	return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, cut };
}

/** A game that lists its inputs with their frames, and ends at the input 255. */
class Diary {
	constructor(public entries: [frame: number, input: number][] = []) {}
	step({ number, events }: Frame<number>) {
		for (const { input } of events) if (input !== undefined) this.entries.push([number, input]);
	}
	checksum = () => this.entries.flat().reduce((sum, n) => (sum * 31 + n) >>> 0, 0);
	ranks = () => (this.entries.some(([, input]) => input === 255) ? [1, 2] : undefined);
	clone = () => new Diary([...this.entries]);
}

const diary: Game<Diary, number> = {
	name: "relay",
	start: () => new Diary(),
	writeInput: (out, n) => out.u8(n),
	readInput: (from) => from.u8(),
};

/** Plays with a session, with bare frames, and as a spectator. The first sends 0, 1, 2 and so on. */
async function play(t: TestContext, lobby: string) {
	const [ann, bob, cy] = [0, 1, 2].map(() => new Client({ lobby }));
	const rooms: Room[] = await Promise.all([ann, bob].map((client) => client.play({ queue: "relay" })));
	rooms.push(await cy.watch(rooms[0].id));
	const [session, frames, watcher] = [new Session(rooms[0], diary, { predict: true }), new Frames(rooms[1]), new Session(rooms[2], diary)];
	let [bare, sent, starts] = [new Diary(), 0, 0];
	const loop = setInterval(() => {
		for (const each of [session, watcher]) each.update();
		for (let frame = frames.poll(); frame; frame = frames.poll()) {
			if (frame.number === 1) [bare, starts] = [new Diary(), starts + 1];
			bare.step({ ...frame, events: frame.events.map((event) => ({ ...event, input: event.input?.[0] })) } as Frame<number>);
			if (frame.number % rooms[1].match.checksumEvery === 0 && !bare.ranks()) frames.checksum(frame.number, bare.checksum());
			if (bare.ranks()) frames.vote(bare.ranks());
		}
	}, 20);
	t.after(() => {
		clearInterval(loop);
		for (const room of rooms) room.close();
	});
	return {
		rooms,
		starts: () => starts,
		async send(count: number) {
			for (const last = sent + count; sent < last; ) {
				session.send(sent++);
				await until("an input", () => session.confirmed.entries.length === sent);
			}
		},
		end: () => session.send(255),
		async check() {
			for (const room of rooms) assert.deepEqual(await room.result().then(({ ranks, flags }) => [ranks, flags]), [[1, 2], []]);
			await until("the last frames", () => session.over && watcher.over);
			const replay = await parseReplay(await until("the replay", () => ann.replay(rooms[0].id).catch(() => undefined)));
			const entries = replay.frames.flatMap(({ number, events }) => events.flatMap(({ input }) => (input ? [[number, input[0]]] : [])));
			assert.deepEqual([session.confirmed.entries, bare.entries, watcher.confirmed.entries], [entries, entries, entries]);
			assert.deepEqual(
				entries.map(([, input]) => input),
				[...Array(sent).keys(), 255],
			);
			assert.equal((await ann.me()).ratings.relay.games, 1);
		},
	};
}

// Side by side, since they mostly wait for leases.
describe("resuming", { concurrency: true }, () => {
	test("players and a spectator go back with a match whose node is killed", async (t) => {
		const lobby = await startLobby(t, { config });
		const node = await startNode(t, lobby.adminUrl, "first");
		const match = await play(t, lobby.url);
		await startNode(t, lobby.adminUrl, "second");
		await match.send(40);
		await node.kill();
		await until("a pause", () => match.rooms[0].pause?.reason === "reconnecting");
		await until("the restore", () => match.rooms.every((room) => room.resumes === 1 && !room.pause));
		await match.send(5);
		match.end();
		await match.check();
	});

	test("a player and a spectator of state sync keep their scenes through a killed node", async (t) => {
		const lobby = await startLobby(t, {
			config: "{node_lease: 4s, queues: [{name: arena, game: arena, team_size: 1, spectators: {delay: 1s}}]}",
		});
		const node = await startNode(t, lobby.adminUrl, "first");
		const [ann, bob, cy] = [0, 1, 2].map(() => new Client({ lobby: lobby.url }));
		const rooms = await Promise.all([ann, bob].map((client) => client.play({ queue: "arena" })));
		rooms.push(await cy.watch(rooms[0].id));
		const sessions = rooms.map((room) => new StateSession(room));
		const [own, , watcher] = sessions;
		const loop = setInterval(() => sessions.map((session) => session.update()), 20);
		t.after(() => {
			clearInterval(loop);
			for (const room of rooms) room.close();
		});
		await startNode(t, lobby.adminUrl, "second");
		await until("some play", () => watcher.timeMs > 3000);
		const heroes = [...watcher.all("Hero").values()];

		await node.kill();
		await until("a pause", () => rooms[0].pause);
		await assert.rejects(own.command("Rally"), { code: "offline" });
		const killedAtMs = own.timeMs;
		await until("play to go on", () => rooms.every((room) => room.resumes === 1) && watcher.timeMs > killedAtMs + 500);
		assert.ok(heroes.length === 2 && heroes.every((hero) => [...watcher.all("Hero").values()].includes(hero)));
		await own.command("Rally");
		await rooms[1].surrender();
		assert.equal((await rooms[2].result()).ranks[rooms[0].team], 1);
		await until("the end", () => sessions.every((session) => session.over));
	});

	for (const ends of [false, true]) {
		test(`they leave a node that the lobby cannot reach, ${ends ? "though it has ended the match" : "and bring what it saved"}`, async (t) => {
			const lobby = await startLobby(t, { config });
			const line = await wire(t, lobby.adminUrl);
			await startNode(t, line.url, "first");
			const match = await play(t, lobby.url);
			await startNode(t, lobby.adminUrl, "second");
			await match.send(5);
			line.cut();
			await match.send(10);
			if (ends) {
				match.end();
				await until("the node's end", () => match.rooms[0].pause?.reason === "counting");
			} else {
				await until("the restore", () => match.rooms.every((room) => room.resumes === 1));
				match.end();
			}
			await match.check();
		});
	}

	test("a result that is lost with its node still counts, and a surrender does not wait for those who are away", async (t) => {
		const flags = ["--join-timeout", "10m"];
		const lobby = await startLobby(t, { config });
		const node = await startNode(t, lobby.adminUrl, "first");
		const duel = async () => {
			const clients = [0, 1].map(() => new Client({ lobby: lobby.url }));
			const rooms = await Promise.all(clients.map((client) => client.play({ queue: "relay" })));
			for (const room of rooms) t.after(() => room.close());
			return { clients, rooms };
		};
		const [ended, deserted] = [await duel(), await duel()];
		await lobby.kill();
		for (const room of ended.rooms) new Frames(room).vote(ended.rooms[0].team === 0 ? [1, 2] : [2, 1]);
		await Promise.all(ended.rooms.map((room) => room.result()));
		await node.kill();
		deserted.rooms[0].close();
		await lobby.start();
		await startNode(t, lobby.adminUrl, "second", { flags });

		await until("the hold", () => deserted.rooms[1].pause?.reason === "waiting");
		assert.equal((await deserted.rooms[1].surrender()).outcome, "left");
		assert.equal((await ended.rooms[0].counted()).cause, "finished");
		assert.equal((await ended.clients[0].me()).ratings.relay.rating, 1516);
	});
});
