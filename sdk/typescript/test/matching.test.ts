import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, type ReadyCheck } from "@skirmish/sdk";
import { startServer, until, withBrowser } from "@skirmish/testing";

const config = `queues:
  - name: pairs
    game: relay
    team_size: 2
    max_party: 2
    roles: [{name: tank, count: 1}, {name: damage, count: 1}]
    regions: [eu, us]
    ping: {initial: 2000, max: 2000}
    ready_check: {timeout: 1m}
  - {name: hasty, game: relay, ready_check: {timeout: 2s}}
`;
const pairs = { queue: "pairs" };
const never = new Promise<boolean>(() => {});

test("parties, roles, regions and ready checks, against the real server", async (t) => {
	const server = await startServer(t, { config, flags: ["--region", "eu"] });
	const player = () => new Client({ lobby: server.url });
	const party = async () => {
		const [leader, friend] = [player(), player()];
		await friend.joinParty((await leader.createParty()).party.code.toLowerCase());
		return [leader, friend];
	};
	await until("a node to ping", async () => "eu" in (await player().measurePings("pairs")));

	await t.test("a party plays on one team, in its roles", async () => {
		const [leader, friend] = await party();
		assert.deepEqual((await leader.rules("pairs")).regions, ["eu", "us"]);
		const waiting = friend.play({ ...pairs, roles: ["tank"] });
		await until("the friend's choice", async () => (await leader.status()).party.members[1].roles);
		const checks: ReadyCheck[] = [];
		const onReadyCheck = (check: ReadyCheck) => checks.push(check) > 0;
		const rooms = await Promise.all([leader.play(pairs, { onReadyCheck }), waiting, player().play(pairs), player().play(pairs)]);
		assert.equal(rooms[0].team, rooms[1].team);
		assert.deepEqual([checks.length, checks[0].players, checks[0].roomId], [1, 4, rooms[0].id]);
		const { role, region } = await leader.status();
		assert.deepEqual([role, region, rooms[1].match.seats[rooms[1].seat].role], ["damage", "eu", "tank"]);
		for (const room of rooms) room.close();
	});

	await t.test("a member whose choice is refused leaves no ticket behind", async () => {
		const [leader, friend] = await party();
		assert.equal((await friend.choose(pairs)).party.members[1].heroId, undefined);
		const search = assert.rejects(leader.play({ ...pairs, roles: ["tank"] }), { code: "party_withdrawn" });
		await until("the ticket", async () => (await friend.status()).state === "queued");
		await assert.rejects(friend.play({ ...pairs, roles: ["tank"] }), { code: "rules_not_met" });
		await search;
	});

	await t.test("a kick ends both searches", async () => {
		const [leader, friend] = await party();
		const searches = [assert.rejects(leader.play(pairs), { code: "party_changed" })];
		await until("the ticket", async () => (await friend.status()).state === "queued");
		const { promise: following, resolve } = deferred();
		let told = 0;
		const onStatus = () => ++told === 2 && resolve();
		searches.push(assert.rejects(friend.play({ ...pairs, heroId: 2 }, { onStatus }), { code: "party_changed" }));
		await following;
		assert.equal((await leader.kick((await friend.me()).id)).party.members.length, 1);
		await Promise.all(searches);
	});

	await t.test("who does not answer gets a cooldown, and who gives up declines", async () => {
		const [dawdler, quitter, patient] = [player(), player(), player()];
		const [hasty, giveUp, stop] = [{ queue: "hasty" }, new AbortController(), new AbortController()];
		const waiting = assert.rejects(patient.play(hasty, { signal: stop.signal }), { name: "AbortError" });
		let prompt: AbortSignal;
		const ignore = (_: ReadyCheck, signal: AbortSignal) => {
			prompt = signal;
			return never;
		};
		await assert.rejects(dawdler.play(hasty, { onReadyCheck: ignore }), { code: "not_ready" });
		assert.ok(prompt.aborted && (await dawdler.status()).cooldownMs > 0);
		await assert.rejects(dawdler.play(hasty), { code: "cooldown" });

		const leave = () => {
			giveUp.abort();
			return never;
		};
		await assert.rejects(quitter.play(hasty, { signal: giveUp.signal, onReadyCheck: leave }), { name: "AbortError" });
		assert.deepEqual([(await quitter.status()).cause, (await patient.status()).cause], ["declined", "others_not_ready"]);
		stop.abort();
		await waiting;
	});

	await t.test("a browser measures pings", (t) =>
		withBrowser(t, async (browser) => {
			const page = await browser.open(server.url);
			const pings = await page.evaluate(async (sdk) => new (await import(sdk)).Client().measurePings("pairs"), "/sdk/skirmish.js");
			assert.deepEqual(Object.keys(pings), ["eu"]);
			assert.ok(pings.eu < 2000);
		}),
	);
});

function deferred(): { promise: Promise<void>; resolve: () => void } {
	let resolve: () => void;
	const promise = new Promise<void>((done) => {
		resolve = done;
	});
	return { promise, resolve };
}
