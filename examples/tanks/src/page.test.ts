import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseReplay, type Replay } from "@skirmish/sdk";
import { screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import type { Page } from "playwright-core";
import { find, open as openConsole } from "../../../internal/lobby/console/testing.js";
import { Camera } from "./camera.js";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const health = (page: Page) => page.getByRole("meter").evaluateAll((meters) => meters.map((meter) => Number(meter.ariaValueNow)));

async function search(page: Page, name: string): Promise<void> {
	await page.getByLabel("Your name").fill(name);
	await page.keyboard.press("Enter");
}

async function saveReplay(page: Page): Promise<Replay> {
	const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
	return parseReplay(readFileSync(await download.path()));
}

test("two tabs play to a rated result, watch the replay, and are found in the console", async (t) => {
	const server = await startServer(t, { config: "queues: [{name: tanks, game: tanks, window: {every: 1s}, bot_fill: {after: 1s}}]" });
	await withBrowser(t, async (browser) => {
		const ann = await browser.open(server.url);
		await screenshot(ann, "index");
		await ann.getByRole("link", { name: "tanks" }).click();
		await ann.getByLabel("Your name").waitFor();
		await screenshot(ann, "menu");
		await ann.getByLabel("Wait for people").check();
		await search(ann, "Ann");
		await ann.getByText(/within ±(?!100)/).waitFor();
		await ann.reload();
		await ann.getByText(/within ±(?!100)/).waitFor();
		await screenshot(ann, "search");

		const bob = await browser.open(ann.url());
		await search(bob, "<b>Bob</b>");
		await ann.getByRole("meter", { name: "<b>Bob</b>'s health" }).waitFor();
		await bob.getByText(/^[1-9]\d* ms$/).waitFor();
		await bob.keyboard.press("Enter");
		await bob.keyboard.type("<i>gl</i>\n");
		await ann.getByRole("log").getByText("<i>gl</i>").waitFor();

		// Both drive to the top row, along which Ann aims.
		for (const page of [ann, bob]) await page.keyboard.down("KeyW");
		const box = await ann.locator("canvas").boundingBox();
		const target = new Camera(box.width, box.height, 0).toScreen({ x: 10.5, y: 1.5 });
		await ann.mouse.move(box.x + target.x, box.y + target.y);
		await ann.mouse.down();
		await until("hits", async () => (await health(bob))[0] < 6);
		await screenshot(ann, "match");

		await ann.getByRole("heading", { name: "Victory" }).waitFor();
		await ann.mouse.up();
		await ann.getByText("1516 +16").waitFor();
		await bob.getByText("1484 −16").waitFor();
		await bob.close();
		await ann.getByRole("button", { name: "Watch replay" }).hover();
		await screenshot(ann, "result");

		await press(ann, "Watch replay");
		await press(ann, "Pause");
		const position = ann.getByLabel("Position");
		await position.press("End");
		await until("the last frame", async () => (await health(ann)).includes(0));
		await position.press("Home");
		await until("the first frame", async () => `${await health(ann)}` === "8,8");
		assert.equal(await position.inputValue(), "0");
		await ann.getByLabel("Speed").selectOption("8×");
		await press(ann, "Play");
		await ann.getByRole("button", { name: "Again" }).waitFor();
		await screenshot(ann, "replay");
		const { match, result } = await saveReplay(ann);
		assert.deepEqual(result.flags, []);

		await press(ann, "Close");
		await ann.getByText("Rating 1516 after 1 match").waitFor();
		await ann.locator("input[type=file]").setInputFiles({ name: "a.replay", mimeType: "text/plain", buffer: Buffer.from("notes") });
		await ann.getByText("The file is not a replay").waitFor();

		const operator = await openConsole(browser, server);
		await find(operator, match.seats.find((seat) => seat.name === "Ann").playerId);
		await operator
			.getByText(/1,?516/)
			.first()
			.waitFor();
	});
});

test("a lone player on a phone gets a bot, reloads and carries on", async (t) => {
	const server = await startServer(t);
	await withBrowser(t, async (browser) => {
		// The node is advertised as 127.0.0.1, so this page is of another origin.
		const url = `${server.url.replace("127.0.0.1", "localhost")}/play/tanks/`;
		const page = await browser.open(url, { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });
		await page.getByText("Drag on the left").waitFor();
		await screenshot(page, "phone-menu");
		await search(page, "Cy");
		await page.getByRole("meter", { name: "Bot's health" }).waitFor();
		await until("a snapshot's worth of play", async () => (await page.locator(".score time").textContent()) < "1:29");

		await page.reload();
		await page.getByRole("meter", { name: "Cy's health" }).waitFor();
		const touch = await page.context().newCDPSession(page);
		const thumbs = (dy: number) => [80, 310].map((x, id) => ({ id, x, y: 640 + dy }));
		await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: thumbs(0) });
		await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: thumbs(-40) });
		await until("a hit", async () => Math.min(...(await health(page))) < 8);
		await screenshot(page, "phone-match");
		await page.getByText("A match with a bot is not rated.").waitFor();
		await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

		await press(page, "Watch replay");
		const { match, frames, result } = await saveReplay(page);
		await screenshot(page, "phone-replay");
		const seat = match.seats.findIndex((seat) => !seat.bot);
		const events = frames.flatMap((frame) => frame.events).filter((event) => event.seat === seat);
		const last = events.findLast((event) => event.kind === "input").input;
		// Up the screen is toward the enemy's side: x, y and fire.
		assert.deepEqual([new Int8Array(last)[0], last[1], last[4]], [seat === 0 ? 127 : -127, 0, 1]);
		assert.deepEqual([result.outcome, result.flags, result.forfeited], ["finished", [], []]);
	});
});
