import { test } from "node:test";
import { startServer, withBrowser } from "@skirmish/testing";

test("a rated match with a bot shows its change, on the scale of its system", async (t) => {
	const config = "queues: [{name: tanks, game: tanks, rating: {system: openskill}, bot_fill: {after: 1ms, rated: true}}]";
	const server = await startServer(t, { config });
	await withBrowser(t, async (browser) => {
		const page = await browser.open(`${server.url}/play/tanks/`);
		await page.getByRole("button", { name: "Play", exact: true }).click();
		await page.getByRole("button", { name: "Surrender" }).dblclick();
		await page.getByText("22.4 −2.6").waitFor();
		await page.getByRole("button", { name: "Menu" }).click();
		await page.getByText("Rating 22.4 after 1 match").waitFor();
	});
});
