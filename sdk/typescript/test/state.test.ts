import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, Frames, newDeviceId, parseReplay, StatePlayback, StateSession } from "@skirmish/sdk";
import { startServer, until } from "@skirmish/testing";

const config = "queues: [{name: duel, game: arena, team_size: 1, spectators: {delay: 0s}}]";
const ticket = { queue: "duel" };

test("state sync, against the real server", async (t) => {
	const server = await startServer(t, { config });
	const sockets: WebSocket[] = [];
	/** What the node sent while it is held back. */
	let held: (() => void)[] | undefined;
	class Holdable extends WebSocket {
		constructor(url: string) {
			super(url);
			sockets.push(this);
		}
		addEventListener(type, listener) {
			super.addEventListener(type, (event) => (held && type === "message" ? held.push(() => listener(event)) : listener(event)));
		}
	}
	const ann = new Client({ lobby: server.url, WebSocket: Holdable });
	const bob = { lobby: server.url, deviceId: newDeviceId() };
	const [room, bobsRoom] = await Promise.all([ann.play(ticket), new Client(bob).play(ticket)]);
	const watched = await new Client({ lobby: server.url }).watch(room.id);
	t.after(() => {
		for (const open of [room, bobsRoom, watched]) open.close();
	});

	assert.throws(() => new Frames(room), { code: "wrong_game" });
	assert.throws(() => new StateSession(room, { name: "arena", logicVersion: 99 }), { code: "wrong_game" });
	const [session, watcher] = [new StateSession(room, { name: "arena" }), new StateSession(watched)];
	const sessions = [session, watcher];
	const when = <T>(what: string, ask: () => T) =>
		until(what, () => {
			for (const each of sessions) each.update();
			return ask();
		});
	const hero = await when("the avatar", () => session.all("Hero").get(session.avatar));
	const truth = await when("the spectator's copy", () => watcher.all("Hero").get(session.avatar));
	const start = { ...hero.Pos };

	await t.test("each sees what it may", () => {
		assert.deepEqual([session.all("Hero").size, watcher.all("Hero").size, session.owner(session.avatar)], [1, 2, room.seat]);
		const perks = (scene) => [...scene.all("Player").values()].map(({ Perk }) => Perk !== "");
		assert.deepEqual(
			[perks(session).sort(), perks(watcher)],
			[
				[false, true],
				[true, true],
			],
		);
		assert.throws(() => session.all("Heroes"), /no entity Heroes; it has Map, /);
	});

	await t.test("the avatar moves before the node has answered, and a wrong guess is corrected", async () => {
		session.predict("Hero", (avatar, { Move }) => {
			avatar.Pos.Y += (Move.Y * avatar.Speed) / room.match.frameRate;
			avatar.Pos.X += Move.Y; // the node does no such thing
		});
		held = [];
		session.steer({ Move: { Y: 7 } });
		await when("a guess", () => hero.Pos.Y > start.Y + 0.5 && hero.Pos.X > start.X + 1);
		session.steer({});
		for (const deliver of held.splice(0)) deliver();
		held = undefined;
		await when("agreement", () => truth.Pos.Y > start.Y && hero.Pos.Y === truth.Pos.Y && hero.Pos.X === start.X);
	});

	await t.test("commands are answered, and events and changes follow", async () => {
		const log: string[] = [];
		session.onEvent("Started", ({ Hero, Slot }) => log.push(`started ${Hero === session.avatar} ${Slot}`));
		session.onSpawn("Zone", ({ Skill }) => log.push(`spawned ${Skill}`));
		let spent = 0;
		const stop = session.onChange("Hero", (after, _, before) => (spent = Math.max(spent, before.Energy - after.Energy)));
		await assert.rejects(session.command("Cast", { Slot: 1, Target: { X: 32, Y: 20 } }), { code: "rejected", detail: "out of range" });
		await session.command("Cast", { Slot: 1, Target: hero.Pos });
		await when("the zone", () => log.length === 2);
		stop();
		assert.deepEqual(log, ["started true 1", "spawned fire"]);
		assert.ok(spent > 0 && session.nowMs > session.timeMs);
		const flood = await Promise.allSettled(Array.from({ length: 70 }, () => session.command("Rally")));
		assert.deepEqual([...new Set(flood.map(({ reason }) => reason?.code))], [undefined, "rejected", "too_fast"]);
		await assert.rejects(watcher.command("Rally"), { code: "offline" });
	});

	await t.test("a cut fails what is unanswered, and the scene carries on", async () => {
		held = [];
		const unanswered = session.command("Rally");
		sockets.at(-1).close();
		await assert.rejects(unanswered, { code: "unanswered" });
		held = undefined;
		const before = truth.Pos.Y;
		session.steer({ Move: { Y: -1 } });
		await when("movement", () => truth.Pos.Y < before - 1);
		session.steer({});
		assert.equal(session.all("Hero").get(session.avatar), hero);
	});

	await t.test("a restarted client resumes, and all end on the state of the replay", async () => {
		bobsRoom.close();
		const resumed = await new Client(bob).rejoin();
		const again = new StateSession(resumed);
		sessions.push(again);
		await when("Bob's avatar", () => again.all("Hero").has(again.avatar));
		await resumed.surrender();
		await when("the end", () => sessions.every(({ over }) => over));

		const playback = new StatePlayback(await parseReplay(await until("the replay", () => ann.replay(room.id).catch(() => undefined))));
		let casts = 0;
		playback.onEvent("Started", () => casts++);
		playback.seek(playback.length);
		assert.deepEqual([playback.all("Hero"), playback.all("Hero").get(session.avatar), casts], [watcher.all("Hero"), hero, 0]);
		playback.seek(0);
		assert.deepEqual(playback.all("Hero").get(session.avatar).Pos, start);
		for (let position = 1; position <= playback.length; position += 0.5) playback.playTo(position);
		assert.deepEqual([playback.all("Hero"), casts], [watcher.all("Hero"), 1]);
	});
});
