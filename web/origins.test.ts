import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { startServer, until, withBrowser } from "@skirmish/testing";

test("a page on another site plays only if its origin is allowed", async (t) => {
	// A browser resolves any NAME.localhost to loopback by itself.
	const site = createServer(async (request, response) => {
		response.setHeader("Content-Type", request.url === "/sdk.js" ? "text/javascript" : "text/html");
		response.end(request.url === "/sdk.js" ? await (await fetch(`${server.url}/sdk/skirmish.js`)).text() : "<!doctype html>");
	});
	await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
	t.after(() => site.close());
	const origin = (name: string) => `http://${name}.localhost:${(site.address() as AddressInfo).port}`;
	const server = await startServer(t, { flags: ["--allow-origin", origin("listed")] });

	await withBrowser(t, async (browser) => {
		const play = async (name: string) =>
			(await browser.open(origin(name))).evaluate(async (lobby) => {
				const { Client } = await import(`${location.origin}/sdk.js`);
				const players = [new Client({ lobby }), new Client({ lobby })];
				const played = players[0].login().then(() => Promise.all(players.map((player) => player.play({ queue: "relay" }))));
				return played.then(([room]) => room.match.game, String);
			}, server.url);
		assert.equal(await play("listed"), "relay");
		browser.expectError(/CORS|ERR_FAILED/);
		assert.match(await play("other"), /unreachable: .* --allow-origin lacks http:\/\/other\.localhost/);
		await until("the server to name the origin", () => server.output.includes(`origin=${origin("other")}`));

		// This lobby sends its players to the other server's node, as if that were its own and lacked the flag.
		const flags = ["--allow-origin", origin("other"), "--websocket-url", `${server.url.replace("http", "ws")}/v1/play`];
		const lenient = await startServer(t, { flags });
		browser.expectError(/WebSocket/);
		const failure = await (await browser.open(origin("other"))).evaluate(async (lobby) => {
			const { Client } = await import(`${location.origin}/sdk.js`);
			await new Client({ lobby }).enqueue({ queue: "relay" });
			return new Promise((onRetry) => new Client({ lobby, onRetry }).play({ queue: "relay" })).then(String);
		}, lenient.url);
		assert.match(failure, /the node is out of reach, or its --allow-origin lacks http:\/\/other\.localhost/);
	});
});
