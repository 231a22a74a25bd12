import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { screenshot, startServer, withBrowser } from "@skirmish/testing";
import type { Page } from "playwright-core";

const manual = readFileSync(new URL("../docs/pages.md", import.meta.url), "utf8");
const example = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(manual)[1];
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("the manual's page, on the shell", async (t) => {
	const pages = mkdtempSync(join(tmpdir(), "pages-"));
	t.after(() => rmSync(pages, { recursive: true }));
	writeFileSync(join(pages, "index.html"), example("html"));
	writeFileSync(join(pages, "main.js"), example("js"));
	process.env.PAGES = pages;
	const server = await startServer(t, {
		program: "./web/testdata/site",
		config: "queues: [{name: relay, game: relay, spectators: {delay: 0s}, ready_check: {timeout: 1m}}]",
	});
	await withBrowser(t, async (browser) => {
		const open = async (query = "", prepare = () => {}): Promise<Page> => {
			const page = await browser.open("about:blank");
			await page.addInitScript(prepare);
			await page.goto(`${server.url}/play/relay/${query}`);
			return page;
		};
		// Bob is as on a plain HTTP address, where browsers have no locks.
		const bob = await open("", () => void Reflect.deleteProperty(Navigator.prototype, "locks"));
		// Ann's tab is as a hidden one, which gets no animation frames and must vote all the same.
		const ann = await open("", () => {
			window.requestAnimationFrame = () => 0;
			Object.defineProperty(document, "hidden", { value: true });
		});

		await press(ann, "Play");
		await ann.getByText("Opponents within ±100").waitFor();
		await press(ann, "Cancel");

		for (const page of [ann, bob]) await press(page, "Play");
		for (const page of [ann, bob]) await press(page, "Accept");
		await bob.getByRole("button", { name: "Surrender" }).waitFor();
		await bob.reload();
		await bob.getByRole("button", { name: "Surrender" }).waitFor();
		const rooms = await server.admin<{ items: { id: string }[] }>("GET", "/v1/admin/rooms?state=active");
		browser.expectError(/409 .*\/spectators/); // which is how a spectator learns that the lobby has the result
		const watcher = await open(`?watch=${rooms.items[0].id}`);
		await watcher.getByRole("button", { name: "Stop watching" }).waitFor();
		await bob.keyboard.press("Space");
		await bob.getByText("1516 +16").waitFor();
		await watcher.getByRole("heading", { name: "Match over" }).waitFor();

		for (const page of [ann, bob]) await press(page, "Play again");
		for (const page of [ann, bob]) await press(page, "Accept");
		await bob.getByRole("button", { name: "Surrender" }).dblclick();
		await ann.getByText("gave up").waitFor();
		await ann.getByRole("heading", { name: "Victory" }).waitFor();
		await screenshot(ann, "shell-result");
	});
});
