import { test } from "node:test";
import { Client } from "@skirmish/sdk";
import { screenshot, startServer, withBrowser } from "@skirmish/testing";
import { find, open, panel } from "./testing.js";

test("the console shows a vacant seat, and who took it", async (t) => {
	const server = await startServer(t, { config: "queues: [{name: arena, game: arena, team_size: 2, backfill: true}]" });
	const [joiner, ...starters] = Array.from({ length: 5 }, () => new Client({ lobby: server.url }));
	const rooms = await Promise.all(starters.map((client) => client.play({ queue: "arena" })));
	t.after(() => {
		for (const room of rooms) room.close();
	});
	await rooms[0].surrender();
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		await panel(page, "Rules").getByText("A leaver's seat goes to a waiting player").waitFor();
		await find(page, rooms[0].id);
		await panel(page, "Overview").getByText(`Wants a player for seat ${rooms[0].seat}`).waitFor();
		rooms.push(await joiner.play({ queue: "arena" }));
		await panel(page, "Seats")
			.getByText(/^joined late$/i)
			.waitFor();
		await screenshot(page, "console-backfill");
	});
});
