import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@skirmish/sdk";
import { screenshot, startServer, withBrowser } from "@skirmish/testing";
import { act, find, open, panel } from "./testing.js";

test("the console shows a private room, and closes it", async (t) => {
	const server = await startServer(t, { config: "queues: [{name: pairs, game: relay, team_size: 2, private_rooms: {enabled: true}}]" });
	const [host, friend] = [new Client({ lobby: server.url }), new Client({ lobby: server.url })];
	await friend.setName("<b>Bo</b>");
	const { code } = (await host.hostPrivate({ queue: "pairs" })).privateRoom;
	await friend.joinPrivate(code);
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		await find(page, (await host.me()).id);
		await panel(page, "Now").getByText(code).waitFor();
		await screenshot(page, "console-private-player");
		await page.getByRole("link", { name: "Private rooms" }).click();
		await panel(page, "Open now").getByText("Team 1: <b>Bo</b>").waitFor();
		await screenshot(page, "console-private");
		await act(page, "Close", "a test");
		await page.getByText("None is open").waitFor();
		await assert.rejects(friend.playPrivate(), { code: "private_closed" });
	});
});
