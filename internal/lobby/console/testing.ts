// What the console's tests share.

import assert from "node:assert/strict";
import type { Browser, Server } from "@skirmish/testing";
import type { Locator, Page } from "playwright-core";
import type { Player } from "./src/types.js";

/** A player who queues, and never joins a room. */
export interface Guest {
	id: string;
	login(): Promise<Response>;
	enqueue(queue: string): Promise<Response>;
}

export async function guest(server: Server, device: string): Promise<Guest> {
	const login = () => fetch(`${server.url}/v1/login`, { method: "POST", body: JSON.stringify({ device_id: device.padEnd(16, "-") }) });
	const { player_id, token } = await (await login()).json();
	const headers = { Authorization: `Bearer ${token}` };
	const enqueue = (queue: string) =>
		fetch(`${server.url}/v1/me/ticket`, { method: "PUT", headers, body: JSON.stringify({ queue, hero_id: 1, logic_version: 1 }) });
	return { id: player_id, login, enqueue };
}

export const open = (browser: Browser, server: Server, options?: Parameters<Browser["open"]>[1]): Promise<Page> =>
	browser.open(`${server.adminUrl}/#token=${server.adminToken}`, options);
export const panel = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
export const stored = (server: Server, id: string): Promise<Player> => server.admin("GET", `/v1/admin/players/${id}`);

/** Finds a player or a room with the keyboard alone. */
export async function find(page: Page, id: string): Promise<void> {
	await page.getByText("Live", { exact: true }).waitFor();
	await page.keyboard.press("/");
	await page.keyboard.press("ControlOrMeta+a");
	await page.keyboard.type(id);
	await page.keyboard.press("Enter");
	await page.locator(".heading").getByText(id).waitFor();
}

/** Answers the dialog of a button with the keyboard alone. */
export async function act(page: Page, button: string, ...fields: string[]): Promise<void> {
	await page.getByRole("button", { name: button, exact: true }).press("Enter");
	for (const [i, text] of fields.entries()) {
		if (i > 0) await page.keyboard.press("Tab");
		await page.keyboard.press("ControlOrMeta+a");
		await page.keyboard.type(text);
	}
	await page.keyboard.press("Enter");
	await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Returns a check that each call that the page has made is an operator route of the OpenAPI document. */
export function watchCalls(page: Page, server: Server): () => Promise<void> {
	const calls = new Set<string>();
	page.on("request", (request) => request.resourceType() === "fetch" && calls.add(`${request.method().toLowerCase()} ${request.url()}`));
	return async () => {
		const { paths } = await (await fetch(`${server.adminUrl}/openapi.json`)).json();
		const documented = Object.entries<Record<string, { tags: string[] }>>(paths).flatMap(([path, methods]) =>
			Object.entries(methods)
				.filter(([, operation]) => operation.tags.includes("operator"))
				.map(([method]) => new RegExp(`^${method} ${server.adminUrl}${path.replace(/{\w+}/g, "[^/?]+")}(\\?|$)`)),
		);
		assert.ok(calls.size > 3);
		for (const call of calls) assert.ok(documented.some((route) => route.test(call)) && !call.includes(server.adminToken), call);
	};
}
