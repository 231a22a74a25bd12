import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import { act, guest, open, panel, watchCalls } from "./testing.js";

test("an operator drains a node, which waits for its room", async (t) => {
	const server = await startServer(t, { flags: ["--join-timeout", "10m"] });
	const players = await Promise.all(["a", "b", "c", "d"].map((device) => guest(server, device)));
	const rooms = async () => (await server.admin<{ items: { id: string }[] }>("GET", "/v1/admin/rooms?state=active")).items;
	for (const player of players.slice(0, 2)) await player.enqueue("tanks");
	await until("a room", async () => (await rooms()).length === 1);
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		const checkCalls = watchCalls(page, server);
		await page.getByRole("link", { name: "Nodes", exact: true }).click();
		await page.getByRole("button", { name: "Drain", exact: true }).click();
		await page.getByText("finishes its 1 room and exits").waitFor();
		await screenshot(page, "console-drain");
		await page.getByRole("button", { name: "Cancel" }).click();
		await panel(page, "Battle nodes").getByText("accepting").waitFor();

		await act(page, "Drain", "a new kernel");
		await panel(page, "Battle nodes").getByText("draining").waitFor();
		assert.equal(await page.getByRole("button", { name: "Drain", exact: true }).count(), 0);
		await screenshot(page, "console-nodes");

		for (const player of players.slice(2)) await player.enqueue("tanks");
		await page.getByRole("link", { name: "Queues" }).click();
		await page.getByText("1 draining").waitFor();
		await panel(page, "Logic versions").getByRole("row", { name: "1 no node 2 0" }).waitFor();
		await panel(page, "Logic versions").scrollIntoViewIfNeeded();
		await screenshot(page, "console-versions");

		await page.getByRole("link", { name: "Lobbies" }).click();
		await page.getByText("This lobby matches every queue.").waitFor();

		await page.getByRole("link", { name: "Action log" }).click();
		await page.getByRole("row", { name: /drain node.*node local.*a new kernel/i }).waitFor();
		await checkCalls();
	});
	assert.doesNotMatch(server.output, /msg=drained/);
	await server.admin("POST", `/v1/admin/rooms/${(await rooms())[0]?.id}/void`);
	await until("the node to stop", async () => /msg=drained.*msg="node stopped"/s.test(server.output));
});
