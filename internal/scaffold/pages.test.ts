import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { parseReplay } from "@skirmish/sdk";
import { build, screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import type { Page } from "playwright-core";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const scores = async (page: Page) => (await page.locator(".scores b").allTextContents()).map(Number);

/** Writes a game, plays it against its bot through a crash of the server, and watches the replay to its end. */
async function play(t: TestContext, sync: string, steer: (page: Page) => Promise<void>): Promise<void> {
	const parent = mkdtempSync(join(tmpdir(), "skirmish-"));
	t.after(() => rmSync(parent, { recursive: true }));
	const [name, program] = [`my-${sync}`, join(parent, `my ${sync}`)];
	execFileSync(build("./cmd/skirmish"), ["new", program, "--sync", sync]);
	const config = `queues: [{name: ${name}, game: ${name}, bot_fill: {after: 100ms}, settings: {seconds: 4}}]`;
	const server = await startServer(t, { program, config });
	await withBrowser(t, async (browser) => {
		browser.expectError(/WebSocket connection to .* failed|Failed to load resource: net::/);
		const page = await browser.open(`${server.url}/play/${name}/`, { viewport: { width: 640, height: 560 } });
		await press(page, "Play");
		await steer(page);
		await screenshot(page, `new-${sync}`);
		await server.kill();
		await server.start();
		await until("the match to resume", () => server.output.includes("match resumed"));
		await page.getByText("A match with a bot is not rated.").waitFor();
		const final = await scores(page);

		await press(page, "Watch replay");
		await press(page, "Pause");
		await page.getByLabel("Position").press("Home");
		await until("the first scores", async () => `${await scores(page)}` === "0,0");
		await page.getByLabel("Position").press("End");
		await until("the final scores", async () => `${await scores(page)}` === `${final}`);
		const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
		execFileSync(server.binary, ["replay", "verify", await download.path()]);
		const { result } = await parseReplay(readFileSync(await download.path()));
		assert.deepEqual([result.outcome, result.flags, result.forfeited], ["finished", [], []]);
	});
}

/** Holds the key that leads toward the middle. The player has the first seat, at the left. */
async function goRight(page: Page, score: number): Promise<void> {
	await page.locator(".scores").waitFor();
	await page.keyboard.down("KeyD");
	await until("the player to score", async () => (await scores(page))[0] > score);
}

test("a new game in lockstep is played in the browser, whose rules agree with the server's", async (t) => {
	await play(t, "lockstep", (page) => goRight(page, 3));
});

test("a new game of state sync is played in the browser", async (t) => {
	await play(t, "state", (page) => goRight(page, 0));
});
