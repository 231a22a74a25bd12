import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseReplay, StatePlayback } from "@skirmish/sdk";
import { screenshot, startServer, until, withBrowser } from "@skirmish/testing";
import type { Page } from "playwright-core";
import { dist } from "./geo.js";
import { move } from "./move.js";
import type { Arena } from "./types.js";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const time = (page: Page) => page.locator(".score time").textContent();
const inMatch = (page: Page) => page.locator(".health[aria-valuenow]").waitFor();

async function search(page: Page, name: string, kind: string): Promise<void> {
	await page.getByRole("radio", { name: kind }).check();
	await page.getByLabel("Your name").fill(name);
	await page.keyboard.press("Enter");
}

async function savedReplay(page: Page): Promise<StatePlayback<Arena>> {
	const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save").click()]);
	return new StatePlayback(await parseReplay(readFileSync(await download.path())));
}

test("two tabs play to a rated result through a reload, and watch the replay", async (t) => {
	const server = await startServer(t, { config: "queues: [{name: arena, game: arena, team_size: 1, settings: {seconds: 600}}]" });
	await withBrowser(t, async (browser) => {
		const ann = await browser.open(`${server.url}/play/arena/`, { viewport: { width: 840, height: 560 } });
		const bob = await browser.open(ann.url(), { viewport: { width: 420, height: 420 } });
		assert.ok(await ann.getByRole("radio", { name: "phoenix" }).isDisabled());
		await search(ann, "Ann", "mystic");
		await search(bob, "<b>Bob</b>", "knight");
		await button(bob, "lance").waitFor();
		await bob.keyboard.press("Enter");
		await bob.keyboard.type("<i>gl</i>\n");
		await ann.getByRole("log").getByText("<i>gl</i>").waitFor();

		// The node takes one call a second.
		await until("a rejection", async () => {
			await bob.getByRole("img", { name: "Map" }).click({ clickCount: 3 });
			return (await bob.locator(".notice").textContent()) === "Not ready yet";
		});

		await ann.reload();
		await inMatch(ann);
		await ann.keyboard.press("KeyQ");
		await ann.locator(".spent[aria-label=spring]").waitFor();
		await screenshot(ann, "arena-match");

		await until("the clock to move", async () => !["10:00", "9:59"].includes(await time(ann)));
		await button(bob, "Surrender").dblclick();
		await ann.getByRole("heading", { name: "Victory" }).waitFor();
		await ann.getByText("1516 +16").waitFor();
		await ann.getByRole("row", { name: "<b>Bob</b> (left)" }).waitFor();
		await bob.close();

		await button(ann, "Watch replay").click();
		await button(ann, "Pause").click();
		await ann.getByLabel("Position").press("End");
		await until("the last tick", async () => (await time(ann)) !== "10:00");
		await ann.getByLabel("Position").press("Home");
		await until("the first tick", async () => (await time(ann)) === "10:00");
		await ann.getByLabel("Follow").selectOption("Whole map");
		await ann.getByLabel("Speed").selectOption("8×");
		await button(ann, "Play").click();
		await button(ann, "Again").waitFor();
		await screenshot(ann, "arena-replay");
	});
});

test("a lone player on a phone gets bots, and plays by touch until the goal", async (t) => {
	const config = "queues: [{name: arena, game: arena, team_size: 5, bot_fill: {after: 1s}, settings: {goal: 25}}]";
	const server = await startServer(t, { config });
	await withBrowser(t, async (browser) => {
		const page = await browser.open(`${server.url}/play/arena/`, { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });
		const touch = await page.context().newCDPSession(page);
		await search(page, "Cy", "ranger");
		await inMatch(page);
		const thumbs = (dy: number) => [80, 310].map((x, id) => ({ id, x, y: 500 + dy }));
		await button(page, "fire").tap();
		await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: thumbs(0) });
		await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: thumbs(-50) });
		await screenshot(page, "arena-phone");
		await page.getByText("A match with a bot is not rated.").waitFor();
		await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
		assert.equal(await page.locator(".result tbody tr").count(), 10);

		await button(page, "Watch replay").click();
		const playback = await savedReplay(page);
		playback.seek(0);
		const [id, hero] = [...playback.all("Hero")].find(([id]) => !playback.match.seats[playback.owner(id)].bot);
		const [ground] = playback.all("Map").values();
		const slots = new Set<number>();
		playback.onEvent("Started", ({ Hero, Slot }) => Hero === id && slots.add(Slot));
		// The page's twin of Move must land where the node did, on each tick that had one input.
		let [agreed, northmost] = [0, Infinity];
		for (let tick = 2; tick <= playback.length; tick++) {
			const [before, guess] = [{ ...hero.Pos }, structuredClone(hero)];
			move(guess, { Move: { X: 0, Y: -1 }, Aim: 0 }, ground, 1 / playback.match.frameRate);
			playback.playTo(tick);
			if (dist(before, hero.Pos) > 0.1 && dist(guess.Pos, hero.Pos) < 0.03) agreed++;
			northmost = Math.min(northmost, hero.Pos.Y);
		}
		assert.ok(agreed > 0 && northmost < 15, `${agreed} steps agree, and the hero got to ${northmost}`);
		assert.deepEqual([...slots].sort(), [0, 1]);
	});
});
