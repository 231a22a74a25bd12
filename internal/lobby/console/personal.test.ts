import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { promisify } from "node:util";
import { screenshot, startServer, withBrowser } from "@skirmish/testing";
import { act, open, panel, watchCalls } from "./testing.js";

test("a player is found on a leaderboard, renamed, given a profile, exported and erased", async (t) => {
	const server = await startServer(t, {
		config: "queues: [{name: duel, game: relay, rating: {system: openskill}, settings: {map: dunes}}]",
	});
	await promisify(execFile)(server.binary, [
		"bots",
		"--lobby",
		server.url,
		"--queue",
		"duel",
		"--players",
		"2",
		"--matches",
		"1",
		"--frames",
		"5",
	]);
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		const checkCalls = watchCalls(page, server);
		await page.getByText("openskill").waitFor();
		await page.getByText('{"map":"dunes"}').waitFor();
		const board = panel(page, "Best of duel");
		await page.getByRole("link", { name: "Leaderboards" }).click();
		await board.getByRole("link").first().click();
		await panel(page, "Matches").getByText("+2.64").waitFor();

		await act(page, "Rename", "<b>安</b>", "reported");
		await panel(page, "Operator actions")
			.getByRole("row", { name: "Rename" })
			.filter({ hasText: "→ <b>安</b>" })
			.getByText("reported")
			.waitFor();
		await act(page, "Set profile", '{"Skin": "<i>", "items": [1, 2, 3]}');
		await panel(page, "Personal data").getByText('{"Skin":"<i>","items":[1,2,3]}').waitFor();
		await screenshot(page, "console-personal");
		const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Export" }).click()]);
		const { name, profile, rooms } = JSON.parse(await readFile(await saved.path(), "utf8"));
		assert.deepEqual([name, profile.Skin, rooms.length], ["<b>安</b>", "<i>", 1]);

		await act(page, "Erase", "erase");
		await page.getByRole("link", { name: "Leaderboards" }).click();
		await board.getByText("22.36").waitFor();
		assert.equal(await board.getByRole("link").count(), 1);
		await screenshot(page, "console-leaderboard");

		const { player_id } = await server.admin<{ player_id: string }>("PUT", "/v1/admin/accounts/id%7C7");
		await page.getByRole("link", { name: "Players", exact: true }).click();
		await page.getByLabel("The sub of their token").fill("id|7");
		await page.keyboard.press("Enter");
		await page.locator(".heading").getByText(player_id).waitFor();
		await checkCalls();
	});
});
