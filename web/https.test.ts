import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { createServer } from "node:tls";
import { startServer, withBrowser } from "@skirmish/testing";

// Not localhost, where a browser lets an HTTPS page open ws:// too.
const host = "play.test";

test("a page on HTTPS plays over wss, directly or through an ingress, and is told why not over ws", async (t) => {
	const folder = mkdtempSync(join(tmpdir(), "skirmish-"));
	t.after(() => rmSync(folder, { recursive: true }));
	const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
	const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${host} -addext subjectAltName=DNS:${host}`;
	execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });

	let behind = 0;
	const ingress = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (socket) => {
		pipeline(socket, connect(behind, "127.0.0.1"), socket, () => {});
	});
	await once(ingress.listen(0, "127.0.0.1"), "listening");
	t.after(() => ingress.close());
	const front = `${host}:${(ingress.address() as AddressInfo).port}`;

	await withBrowser(t, async (browser) => {
		/** Returns the WebSocket's address once an input has come back in a frame, or the failure. */
		const play = async (address: string): Promise<string> => {
			const page = await browser.open(`https://${address}/`, { ignoreHTTPSErrors: true });
			let opened = "";
			page.on("websocket", (socket) => (opened = socket.url()));
			const failure = await page.evaluate(async () => {
				const { Client, Frames } = await import(`${location.origin}/sdk/skirmish.js`);
				try {
					const [room] = await Promise.all([new Client().play({ queue: "relay" }), new Client().play({ queue: "relay" })]);
					const frames = new Frames(room);
					frames.send(Uint8Array.of(42));
					for await (const frame of frames) for (const event of frame.events) if (event.input?.[0] === 42) return "";
					return "the input never came back";
				} catch (failure) {
					return String(failure);
				}
			});
			await page.close();
			return failure || opened;
		};
		const serve = async (...flags: string[]): Promise<number> =>
			Number(new URL((await startServer(t, { flags: ["--advertise", host, ...flags] })).url).port);

		const port = await serve("--tls-cert", cert, "--tls-key", key, "--admin-plain");
		assert.equal(await play(`${host}:${port}`), `wss://${host}:${port}/v1/play`);

		behind = await serve("--websocket-url", `wss://${front}/v1/play/node-0`);
		assert.equal(await play(front), `wss://${front}/v1/play/node-0`);

		behind = await serve();
		browser.expectError(/Mixed Content/);
		assert.match(await play(front), /no_transport: .*"ws:\/\/play\.test.*--tls-cert or --websocket-url/);
	});
});
