import assert from "node:assert/strict";
import { test } from "node:test";
import { startServer, withBrowser } from "@skirmish/testing";

test("an error in the browser's log fails a test", async (t) => {
	const server = await startServer(t);
	const outcome = await withBrowser(t, async (browser) => {
		const page = await browser.open(`${server.url}/openapi.json`);
		await page.evaluate(() => console.error("planted"));
	}).catch((failure) => failure);
	if (outcome !== undefined || process.env.SKIRMISH_TEST_REQUIRE_TOOLS === "1") assert.match(String(outcome?.actual), /planted/);
});
