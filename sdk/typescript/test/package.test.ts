import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { startServer } from "@skirmish/testing";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

test("the manual's first example runs from the tarball, in an empty project", async (t) => {
	const server = await startServer(t);
	const project = mkdtempSync(join(tmpdir(), "sdk-user-"));
	t.after(() => rmSync(project, { recursive: true }));
	const run = (program: string, ...args: string[]) =>
		execFileSync(program, args, { cwd: project, encoding: "utf8", stdio: "pipe", timeout: 120_000 });

	const manual = readFileSync(path("../../../docs/typescript.md"), "utf8");
	writeFileSync(join(project, "duel.ts"), /```ts\n(.*?)```/s.exec(manual)[1].replace("http://127.0.0.1:7400", server.url));
	writeFileSync(join(project, "page.ts"), `export type { PageGame } from "@skirmish/sdk/shell";`);
	writeFileSync(join(project, "package.json"), `{"type": "module"}`);
	const tarball = run("npm", "pack", "--silent", "--ignore-scripts=false", path("..")).trim();
	run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
	run(path("../../../node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "duel.ts", "page.ts");

	const flags = Number.parseInt(process.versions.node, 10) < 22 ? ["--experimental-websocket"] : [];
	assert.deepEqual(
		run(process.execPath, ...flags, "duel.js")
			.match(/rating \d+/g)
			.sort(),
		["rating 1484", "rating 1516"],
	);
	assert.throws(() => run(process.execPath, "--no-experimental-websocket", "duel.js"), /no_websocket: .*--experimental-websocket/);
});
