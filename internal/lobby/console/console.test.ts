import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { promisify } from "node:util";
import { screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import type { Page as List, Room } from "./src/types.js";
import { act, find, type Guest, guest, open, panel, stored, watchCalls } from "./testing.js";

const run = promisify(execFile);
const config = "queues: [{name: duel, game: relay, ticket_ttl: 10m}, {name: crowd, game: relay, team_size: 50, ticket_ttl: 10m}]";
const nodeSecret = "a-node-secret-for-tests";
process.env.SKIRMISH_NODE_SECRET = nodeSecret;
const markup = "<img src=x onerror=alert(1)>";

test("a match that was played can be followed from its player to its replay", async (t) => {
	const server = await startServer(t, { config });
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		const checkCalls = watchCalls(page, server);
		await panel(page, "Waiting now").getByText("Nobody is waiting.").waitFor();
		assert.equal(page.url(), `${server.adminUrl}/`);
		await page.getByRole("link", { name: "Rooms", exact: true }).click();
		await page.getByText("No rooms yet.").waitFor();

		await run(server.binary, ["bots", "--lobby", server.url, "--queue", "duel", "--players", "2", "--matches", "1", "--frames", "5"]);
		await panel(page, "All rooms").getByText("Finished").waitFor();
		const [room] = (await server.admin<List<Room>>("GET", "/v1/admin/rooms")).items;
		const id = room?.seats[0]?.player_id ?? "";
		await server.admin("PUT", `/v1/admin/players/${id}/name`, { name: markup });
		await find(page, id);
		await page.getByRole("heading", { name: `${markup} Idle` }).waitFor();
		assert.deepEqual(await panel(page, "Timeline").locator(".badge").allTextContents(), [
			"Idle",
			"Matched",
			"Allocating",
			"Queued",
			"Idle",
		]);

		await panel(page, "Timeline")
			.getByTitle(room?.id ?? "")
			.first()
			.click();
		await panel(page, "Attempts").getByText("local").waitFor();
		await panel(page, "Cheat flags").getByText("Nobody was flagged.").waitFor();
		const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Download replay" }).click()]);
		assert.match((await run(server.binary, ["replay", "info", await saved.path()])).stdout, new RegExp(id));

		await page.getByRole("link", { name: "Nodes", exact: true }).click();
		await panel(page, "Battle nodes")
			.getByText(/0 of [\d,]+ rooms/)
			.waitFor();
		await page.getByRole("link", { name: "Queues", exact: true }).click();
		await panel(page, "Rating distribution")
			.getByRole("img", { name: /1500 to 1505 · 2 · 0/ })
			.waitFor();
		await panel(page, "Waits").getByRole("img").waitFor();
		await checkCalls();
		assert.ok(!server.output.includes(server.adminToken));
	});
});

test("an operator voids a room, sets a rating, bans and unbans, and each is recorded", async (t) => {
	const server = await startServer(t, { config, flags: ["--join-timeout", "10m"] });
	await withBrowser(t, async (browser) => {
		const [ann, bob] = [await guest(server, "ann"), await guest(server, "bob")];
		await Promise.all([ann.enqueue("duel"), bob.enqueue("duel")]);
		await until("a match", async () => (await stored(server, ann.id)).state === "matched");
		const page = await open(browser, server);
		const checkCalls = watchCalls(page, server);

		await find(page, (await stored(server, ann.id)).room_id ?? "");
		await act(page, "Void room", "stuck");
		await page.getByRole("heading", { name: "Room Void" }).waitFor();
		assert.equal((await stored(server, bob.id)).state, "idle");

		await ann.enqueue("duel");
		await find(page, ann.id);
		await panel(page, "Timeline").getByText("An operator voided the room").waitFor();
		await act(page, "Set rating", "duel", "1812.5", "a smurf");
		await panel(page, "Ratings").getByText("1812.5").waitFor();
		await act(page, "Ban", markup);
		await panel(page, "Timeline").getByText("Banned, so the ticket ended").waitFor();
		assert.deepEqual([(await ann.login()).status, (await (await ann.enqueue("duel")).json()).code], [403, "banned"]);
		await screenshot(page, "console-player");

		await page.getByRole("link", { name: "Players", exact: true }).click();
		await panel(page, "Bans").getByText(markup).waitFor();
		await panel(page, "Bans").getByRole("link").click();
		await act(page, "Unban", "appeal");
		assert.equal((await ann.enqueue("duel")).status, 200);

		await page.getByRole("link", { name: "Action log" }).click();
		await page.getByRole("heading", { name: "Action log" }).waitFor();
		assert.deepEqual(await page.locator("td[data-title=Reason]").allTextContents(), ["appeal", markup, "a smurf", "stuck"]);
		await checkCalls();
	});
});

test("long lists are paged, a refresh keeps the focus, and every view fits a phone", async (t) => {
	const server = await startServer(t, { config });
	await withBrowser(t, async (browser) => {
		const crowd: Guest[] = [];
		for (let i = 0; i < 30; i++) crowd.push(await guest(server, `guest${i}`));
		for (const player of crowd) await player.enqueue("crowd");
		await Promise.all(crowd.slice(28).map((player) => player.enqueue("duel")));
		const roomId = await until("a room", async () => (await stored(server, crowd[29]?.id ?? "")).room_id);

		const page = await open(browser, server, { viewport: { width: 360, height: 740 } });
		await page.getByRole("link", { name: "crowd" }).click();
		await page.getByRole("heading", { name: "Queue crowd", level: 1 }).waitFor();
		const waiting = panel(page, "Waiting now");
		await waiting.getByRole("link", { name: "Next" }).press("Enter");
		await waiting.getByText("Page 2").waitFor();
		assert.equal(await waiting.locator("tbody tr").count(), 3);
		await waiting.getByRole("link", { name: "Previous" }).press("Enter");
		await waiting.getByTitle(crowd[1]?.id ?? "").focus();
		await server.admin("PUT", `/v1/admin/players/${crowd[0]?.id}/ban`, { reason: "x".repeat(500) });
		await waiting.getByTitle(crowd[0]?.id ?? "").waitFor({ state: "detached" });
		assert.equal(await page.evaluate(() => document.activeElement?.getAttribute("title")), crowd[1]?.id);

		const menu = await page.getByRole("navigation", { name: "Views" }).getByRole("link").all();
		const views = await Promise.all(menu.map(async (link) => (await link.getAttribute("href"))?.slice(2)));
		for (const view of [...views, `rooms/${roomId}`, `players/${crowd[0]?.id}`]) {
			await page.goto(`${server.adminUrl}/#/${view}`);
			await page.locator(`.view[data-key="${view}"]`).waitFor();
			const tooWide = await page.evaluate(
				() => [...document.querySelectorAll("html, .table")].filter((e) => e.scrollWidth > e.clientWidth).length,
			);
			assert.equal(tooWide, 0, view);
			await screenshot(page, `console-phone-${view?.replace(/\/.*/, "-one")}`);
		}
	});
});

test("an unconfirmed room comes first, and a result's cheat flags are shown", async (t) => {
	const server = await startServer(t, { config: "{node_lease: 10m, queues: [{name: far, game: far, ticket_ttl: 10m}]}" });
	let answersCreates = true;
	const node = createServer((request, response) => {
		const capacity = { accepting: true, active_rooms: 0, max_rooms: 9, stamp: "s", games: [{ name: "far", logic_versions: [] }] };
		if (request.method === "GET") response.end(JSON.stringify(capacity));
		else response.writeHead(answersCreates ? 200 : 500).end(JSON.stringify({ websocket: "ws://127.0.0.1/" }));
	});
	await new Promise<void>((listening) => node.listen(0, "127.0.0.1", listening));
	t.after(() => node.close().closeAllConnections());
	const headers = { Authorization: `Bearer ${nodeSecret}` };
	const asNode = async (method: string, path: string, body: unknown) =>
		assert.equal((await fetch(server.adminUrl + path, { method, headers, body: JSON.stringify(body) })).status, 200);
	await asNode("PUT", "/v1/nodes/far", { url: `http://127.0.0.1:${(node.address() as AddressInfo).port}`, instance: "i", starts: 1 });
	const match = async (state: string, ...devices: string[]): Promise<Room> => {
		for (const device of devices) await (await guest(server, device)).enqueue("far");
		return until(`a room that is ${state}`, async () => (await server.admin<List<Room>>("GET", `/v1/admin/rooms?state=${state}`)).items[0]);
	};

	const played = await match("active", "a", "b");
	const flags = [{ player_id: played.seats[1]?.player_id, offence: "desync", frame: 412 }];
	const result = { allocation_id: played.attempts[0]?.allocation_id, outcome: "finished", ranks: [1, 2], flags, reason: markup };
	await asNode("POST", `/v1/rooms/${played.id}/result`, result);
	await match("active", "c", "d");
	answersCreates = false;
	await match("unconfirmed", "e", "f");

	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		await page.getByTitle("1 unconfirmed room").click();
		await panel(page, "All rooms").waitFor();
		assert.deepEqual(await page.locator("td[data-title=State]").allTextContents(), ["Unconfirmed", "Active", "Finished"]);
		await screenshot(page, "console-rooms");
		await page.getByRole("link", { name: "Flagged" }).click();
		await panel(page, "Flagged rooms").getByTitle(played.id).click();
		await panel(page, "Cheat flags")
			.getByRole("row", { name: /Desync.*412/ })
			.waitFor();
		await panel(page, "Overview").getByText(markup).waitFor();
		await screenshot(page, "console-room");
	});
});

test("it says when the token is wrong, the player is unknown or the lobby is down", async (t) => {
	const server = await startServer(t, { config });
	await withBrowser(t, async (browser) => {
		browser.expectError(/Failed to load resource: .*(401|404|ERR_CONNECTION|ERR_EMPTY_RESPONSE).*\/v1\/admin\//);
		const page = await browser.open(server.adminUrl);
		await page.getByLabel("Admin token").fill("not-the-admin-token");
		await page.keyboard.press("Enter");
		await page.getByText("The lobby does not accept that token.").waitFor();
		await screenshot(page, "console-sign-in");
		await page.getByLabel("Admin token").fill(server.adminToken);
		await page.keyboard.press("Enter");
		await panel(page, "All queues").waitFor();

		await server.kill();
		await page.getByRole("alert").getByText("The lobby does not answer. What you see is from").waitFor();
		await panel(page, "All queues").getByText("duel").waitFor();
		await screenshot(page, "console-down");
		await server.start();
		await page.getByText("Live", { exact: true }).waitFor();

		await page.reload();
		await page.getByRole("searchbox").fill("12/%3?4");
		await page.keyboard.press("Enter");
		await page.getByText('No such player: "12/%3?4".').waitFor();
		await page.getByRole("button", { name: "Sign out" }).click();
		await page.reload();
		await page.getByLabel("Admin token").waitFor();
	});
});
