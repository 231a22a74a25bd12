import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, type TestContext, test } from "node:test";
import { Client, parseReplay } from "@skirmish/sdk";
import { type Browser, type Server, screenshot, startLobby, startNode, until, withBrowser } from "@skirmish/testing";
import type { Page } from "playwright-core";
import { find, open, panel } from "../internal/lobby/console/testing.js";

const small = { viewport: { width: 640, height: 480 } };
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const pause = (page: Page) => page.locator(".pause");

async function begin(t: TestContext, browser: Browser, game: string, config: string, names: string[]) {
	browser.expectError(/WebSocket connection to .* failed/);
	const lobby = await startLobby(t, { config });
	const node = await startNode(t, lobby.adminUrl, "first");
	const pages: Page[] = [];
	for (const name of names) {
		const page = await browser.open(`${lobby.url}/play/${game}/`, small);
		await page.getByLabel("Your name").fill(name);
		await page.keyboard.press("Enter");
		pages.push(page);
	}
	return { lobby, node, pages };
}

/** Waits until no page is paused, and each one's clock has run down by some seconds. */
async function playOn(pages: Page[], seconds: number): Promise<void> {
	const left = async (page: Page): Promise<number> => {
		const [minutes, rest] = (await page.locator(".score time").textContent()).split(":").map(Number);
		return (await pause(page).textContent()) === "" ? 60 * minutes + rest : Number.NaN;
	};
	const run = async (page: Page): Promise<void> => {
		let most = 0;
		await until("play to go on", async () => {
			const now = await left(page);
			most = Math.max(most, now || 0);
			return most - now >= seconds;
		});
	};
	await Promise.all(pages.map(run));
}

async function kill(node: Server, pages: Page[]): Promise<void> {
	await Promise.all([node.kill(), ...pages.map((page) => pause(page).getByText("Reconnecting…").waitFor())]);
}

// Side by side, since they mostly wait for leases.
describe("resuming in a browser", { concurrency: true }, () => {
	test("tanks plays through a node that restarts, and then through its loss", async (t) => {
		await withBrowser(t, async (browser) => {
			const { lobby, node, pages } = await begin(t, browser, "tanks", "{node_lease: 8s, queues: [{name: tanks, game: tanks}]}", [
				"Ann",
				"Bob",
			]);
			await playOn(pages, 2);
			const [ann, bob] = pages;
			for (const page of pages) await page.keyboard.down("KeyW");
			await kill(node, pages);
			await screenshot(ann, "resume-reconnecting");
			await node.start();
			await playOn(pages, 1);

			// Bob is slow to find the next node, and Ann is told.
			await startNode(t, lobby.adminUrl, "second");
			await bob.context().setOffline(true);
			browser.expectError(/ERR_INTERNET_DISCONNECTED/);
			await kill(node, [ann]);
			await pause(ann).getByText("Waiting for Bob…").waitFor();
			await screenshot(ann, "resume-waiting");
			await bob.context().setOffline(false);
			await playOn(pages, 1);

			await button(bob, "Surrender").dblclick();
			await ann.getByText("1516 +16").waitFor();
			await button(ann, "Watch replay").click();
			const [download] = await Promise.all([ann.waitForEvent("download"), button(ann, "Save").click()]);
			const { result } = await parseReplay(readFileSync(await download.path()));
			assert.deepEqual([result.outcome, result.flags], ["finished", []]);
		});
	});

	test("the arena plays on at another node and is void when that is lost too, as its players and the console are told", async (t) => {
		await withBrowser(t, async (browser) => {
			const config = "{node_lease: 4s, resume: {limit: 1, timeout: 2m}, queues: [{name: arena, game: arena, team_size: 1}]}";
			const { lobby, node, pages } = await begin(t, browser, "arena", config, ["Ann"]);
			const [ann] = pages;
			const bob = await new Client({ lobby: lobby.url }).play({ queue: "arena" });
			t.after(() => bob.close());
			const operator = await open(browser, lobby);
			const overview = panel(operator, "Overview");
			await find(operator, bob.id);
			await overview.getByText("Saved at the lobby", { exact: true }).waitFor();
			await playOn(pages, 2);

			await kill(node, pages);
			await screenshot(ann, "resume-arena-reconnecting");
			await operator.locator(".badge", { hasText: "resuming" }).waitFor();
			await screenshot(operator, "console-resuming");
			const second = await startNode(t, lobby.adminUrl, "second");
			await playOn(pages, 1);
			await ann.keyboard.press("KeyQ");
			await ann.locator(".spent").first().waitFor();
			await screenshot(ann, "resume-arena");
			await overview.getByText("Interrupted once. Saved at the lobby").waitFor();

			await kill(second, pages);
			await ann.getByText("The match was interrupted too often.").waitFor();
			await ann.getByText("Your rating is unchanged.").waitFor();
			assert.equal((await bob.result()).reason, "the match was interrupted too often");
			await screenshot(ann, "resume-void");
			await overview.getByText(/resume limit/i).waitFor();
			await find(operator, bob.match.seats[bob.seat].playerId);
			for (const step of ["The room's node was lost", "The match went on at another node", "The match was interrupted too often"]) {
				await operator.getByText(step).first().waitFor();
			}
			await screenshot(operator, "console-resumed-player");
		});
	});
});
