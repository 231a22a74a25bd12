import { test } from "node:test";
import { Client } from "@skirmish/sdk";
import { screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import { find, open, panel } from "./testing.js";

const config = `queues:
  - name: pairs
    game: relay
    team_size: 2
    max_party: 2
    ticket_ttl: 10m
    roles: [{name: tank, count: 1}, {name: damage, count: 1}]
    regions: [eu, us]
    ready_check: {timeout: 10m}
`;

test("the console says why tickets wait, and follows a ready check", async (t) => {
	const server = await startServer(t, { config, flags: ["--region", "eu"] });
	const [leader, friend, first, second] = Array.from({ length: 4 }, () => new Client({ lobby: server.url }));
	const ticket = { queue: "pairs", pings: { eu: 25, us: 110 } };
	await friend.joinParty((await leader.createParty()).party.code);
	await leader.enqueue(ticket);
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		const waiting = panel(page, "Waiting now");
		await waiting.getByText("too few players").first().waitFor();
		await waiting.getByText("leads 2").waitFor();
		await panel(page, "Rules").getByText("1 tank, 1 damage").waitFor();
		for (const player of [first, second]) await player.enqueue({ ...ticket, roles: ["damage"] });
		await waiting
			.getByRole("cell", { name: /^role$/i })
			.nth(3)
			.waitFor();
		await waiting.scrollIntoViewIfNeeded();
		await screenshot(page, "console-waiting");
		await find(page, (await friend.me()).id);
		await panel(page, "Now").getByText("cannot fill the roles").waitFor();

		await second.enqueue({ ...ticket, roles: ["tank"] });
		const { roomId } = await until("a ready check", async () => (await first.status()).readyCheck);
		await first.answer(roomId, true);
		await find(page, roomId);
		await panel(page, "Seats")
			.getByText(/^accepted$/i)
			.waitFor();
		await screenshot(page, "console-ready-check");
		await second.answer(roomId, false);
		await page.getByText("Not everybody accepted").waitFor();
		await find(page, (await second.me()).id);
		await panel(page, "Now").getByText("after 1 failed ready check").waitFor();
	});
});
