import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { screenshot, startServer, withBrowser } from "@skirmish/testing";
import { open, panel, watchCalls } from "./testing.js";

test("the feed is shown latest first, and from a backend's cursor", async (t) => {
	const server = await startServer(t);
	const load = "--queue relay --players 54 --matches 1 --frames 2".split(" ");
	await promisify(execFile)(server.binary, ["bots", "--lobby", server.url, ...load]);
	const cursors = (await server.admin<{ items: { cursor: string }[] }>("GET", "/v1/admin/results")).items.map((item) => item.cursor);
	assert.equal(cursors.length, 27);
	await withBrowser(t, async (browser) => {
		const page = await open(browser, server);
		const checkCalls = watchCalls(page, server);
		const shows = async (name: string, want: string[]): Promise<void> => {
			const cells = panel(page, name).locator('[data-title="Cursor"]');
			await cells.getByText(want[0] ?? "").waitFor();
			assert.deepEqual(await cells.allTextContents(), want);
		};
		const ask = async (cursor = ""): Promise<void> => {
			await page.getByLabel("The cursor that it has stored").fill(cursor);
			await page.keyboard.press("Enter");
		};
		await page.getByRole("link", { name: "Results" }).click();
		await shows("Latest results", cursors.slice(2).reverse());
		await screenshot(page, "console-results");
		await page.getByRole("link", { name: "Next" }).click();
		await shows("Latest results", cursors.slice(0, 2).reverse());

		await ask(cursors[0]);
		await shows("Results after the cursor", cursors.slice(1, 26));
		await page.getByRole("link", { name: "Next" }).click();
		await shows("Results after the cursor", cursors.slice(26));
		await ask(cursors[26]);
		await page.getByText("its reader has caught up").waitFor();
		await checkCalls();
	});
});
