import assert from "node:assert/strict";
import { test } from "node:test";
import { type ChatLine, Client, type ClientOptions, Frames, newDeviceId, parseReplay, type Status } from "@skirmish/sdk";
import { startServer, until } from "@skirmish/testing";

const config = `queues: [{name: relay, game: relay, window: {every: 1s}, spectators: {delay: 0s}}]`;
const relay = { queue: "relay" };

test("the client, against the real server", async (t) => {
	const server = await startServer(t, { config });
	const player = (options: ClientOptions = {}) => new Client({ lobby: server.url, ...options });

	await t.test("a match, from names to ratings and the replay", async () => {
		const [ann, bob] = [player(), player()];
		await ann.setName("Ann");
		const seen: Status[] = [];
		const rooms = await Promise.all([
			ann.play({ ...relay, data: { hat: 1 } }, { onStatus: (status) => seen.push(status) }),
			bob.play(relay),
		]);
		const [room] = rooms;
		assert.deepEqual([seen[0].state, seen.at(-1).state, seen.at(-1).roomId], ["queued", "matched", room.id]);
		assert.doesNotMatch(JSON.stringify(seen), /key/);
		assert.deepEqual([rooms[1].match.seats[room.seat].name, rooms[1].match.seats[room.seat].data], ["Ann", { hat: 1 }]);

		const lines: ChatLine[] = [];
		rooms[1].onChat((line) => lines.push(line));
		room.say("é <b>");
		assert.throws(() => room.say("a\u202eb"), { code: "invalid_chat" });
		assert.deepEqual(await until("chat", () => lines[0]), { seat: room.seat, to: "all", text: "é <b>" });
		await until("a round trip", () => room.roundTripMs > 0);

		const watched = await player().watch(room.id);
		const watcher = new Frames(watched);
		assert.throws(() => watcher.send(Uint8Array.of(1)), { code: "spectator" });
		const readers = rooms.map((room) => new Frames(room));
		readers[0].send(Uint8Array.of(42));
		for await (const frame of watcher) if (frame.events.some((event) => event.input?.[0] === 42)) break;

		const ranks = room.team === 0 ? [1, 2] : [2, 1];
		for (const reader of readers) reader.vote(ranks);
		assert.deepEqual([(await room.result()).ranks, (await watched.result()).ranks], [ranks, ranks]);
		assert.equal((await room.counted()).cause, "finished");
		assert.equal((await ann.me()).ratings.relay.rating, 1516);
		assert.equal(await ann.rejoin(), undefined);

		const file = await until("the replay", () => ann.replay(room.id).catch(() => undefined));
		const replay = await parseReplay(file);
		assert.deepEqual([replay.roomId, replay.match, replay.result.ranks], [room.id, room.match, ranks]);
		await assert.rejects(parseReplay(file.subarray(0, 50)), { code: "bad_replay", detail: /truncated: it has 50 of/ });
		await assert.rejects(parseReplay(file.with(40, file[40] ^ 1)), { code: "bad_replay", detail: /does not match its checksum/ });
		await assert.rejects(parseReplay(new TextEncoder().encode("<html>")), { code: "bad_replay", detail: /not a replay/ });
	});

	await t.test("each input arrives once through cuts and a restart", async () => {
		const sockets: WebSocket[] = [];
		let lossy = false;
		class Unreliable extends WebSocket {
			constructor(url: string) {
				super(url);
				sockets.push(this);
			}
			override send(data: Uint8Array<ArrayBuffer>) {
				if (!lossy) super.send(data);
			}
		}
		const deviceId = newDeviceId();
		const [first, other] = await Promise.all([player({ deviceId, WebSocket: Unreliable }).play(relay), player().play(relay)]);
		const [mine, theirs] = [new Frames(first), new Frames(other)];
		const inputs: number[] = [];
		const arrived = (count: number) =>
			until(`${count} inputs`, () => {
				for (let frame = theirs.poll(); frame; frame = theirs.poll())
					inputs.push(...frame.events.flatMap((event) => event.input?.[0] ?? []));
				return inputs.length >= count;
			});
		for (let n = 0; n < 6; n += 2) {
			mine.send(Uint8Array.of(n)); // the node has this one, but its frame is cut off
			lossy = true;
			mine.send(Uint8Array.of(n + 1));
			lossy = false;
			sockets.at(-1).close();
			await arrived(n + 2);
		}
		const second = await player({ deviceId }).rejoin();
		await assert.rejects(first.result(), { code: "replaced" });
		new Frames(second).send(Uint8Array.of(6));
		await arrived(7);
		assert.deepEqual([inputs, sockets.length], [[0, 1, 2, 3, 4, 5, 6], 4]);
		assert.deepEqual((await second.surrender()).forfeited, [second.seat]);
		assert.equal((await other.result()).ranks[other.team], 1);
	});

	await t.test("a search shows its window widen, and an abort cancels it", async () => {
		const ann = player();
		const stop = new AbortController();
		const onStatus = (status: Status) => status.window > 100 && stop.abort();
		await assert.rejects(ann.play(relay, { signal: stop.signal, onStatus }), { name: "AbortError" });
		assert.equal((await ann.status()).cause, "cancelled");
		await assert.rejects(ann.play(relay, { onStatus: () => ann.cancel() }), { code: "cancelled" });
	});

	await t.test("errors carry the server's code", async () => {
		await assert.rejects(player().play({ queue: "chess" }), { code: "unknown_queue", status: 404 });
		await assert.rejects(player({ deviceId: "short" }).me(), { code: "invalid_request", status: 422 });
		await assert.rejects(player().watch("nowhere"), { code: "unknown_room" });
		assert.throws(() => player({ lobby: "localhost:7400" }), /must look like http/);
	});

	await t.test("a search outlasts a crash of the server, and a voided room ends", async () => {
		let retries = 0;
		const ann = player({ onRetry: () => retries++ });
		const search = ann.play(relay);
		await until("the ticket", async () => (await ann.status()).state === "queued");
		await server.kill();
		await until("a retry", () => retries);
		await server.start();
		const rooms = await Promise.all([search, player().play(relay)]);
		await server.admin("POST", `/v1/admin/rooms/${rooms[0].id}/void`, { reason: "a test" });
		for (const room of rooms)
			assert.match(
				await room.result().then(
					({ outcome }) => outcome,
					({ code }) => code,
				),
				/^(void|room_gone)$/,
			);
	});
});
