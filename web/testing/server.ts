import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { root } from "../tools/files.js";
import { until } from "./until.js";

export interface ServerOptions {
	/** The text of a configuration file. Without it, each game has its default queue. */
	config?: string;
	/** More flags for the command. */
	flags?: string[];
	/** The main package to run in place of the stock one, from the repository's root. */
	program?: string;
}

const built = new Set<string>();

/** Builds a main package, of this module or another, and returns its binary. */
export function build(program: string): string {
	const binary = join(root, ".build", basename(program) + (process.platform === "win32" ? ".exe" : ""));
	const words = ["build", "-buildvcs=false", "-ldflags=-w", "-o", binary];
	if (!built.has(program)) execFileSync("go", words, { cwd: resolve(root, program), stdio: "inherit" });
	built.add(program);
	return binary;
}

/** Builds the stock binary and runs `serve` on free ports, until the test ends. */
export function startServer(t: TestContext, options: ServerOptions = {}): Promise<Server> {
	return start(t, options, (folder) => ["serve", "--data", join(folder, "data")]);
}

/** The same for a lobby alone. */
export function startLobby(t: TestContext, options: ServerOptions): Promise<Server> {
	return start(t, options, (folder) => ["lobby", "--db", join(folder, "lobby.db")]);
}

/** The same for a battle node of the lobby with that admin URL. */
export function startNode(t: TestContext, lobby: string, id: string, options: ServerOptions = {}): Promise<Server> {
	return start(t, options, (folder) => ["node", "--lobby", lobby, "--id", id, "--data", join(folder, "data")]);
}

async function start(t: TestContext, options: ServerOptions, command: (folder: string) => string[]): Promise<Server> {
	const binary = build(options.program ?? "./cmd/skirmish");
	const folder = mkdtempSync(join(tmpdir(), "skirmish-"));
	const words = [...command(folder), ...(options.flags ?? [])];
	if (options.config !== undefined) {
		writeFileSync(join(folder, "skirmish.yaml"), options.config);
		words.push("--config", join(folder, "skirmish.yaml"));
	}
	const server = new Server(binary, words);
	t.after(async () => {
		await server.kill();
		rmSync(folder, { recursive: true });
	});
	await server.start();
	return server;
}

export class Server {
	readonly adminToken = "an-admin-token-for-tests";
	/** The player listener, with no final slash. */
	url = "http://127.0.0.1:0";
	adminUrl = "http://127.0.0.1:0";
	/** All that it has printed and logged. */
	output = "";
	#process: ChildProcess | undefined;

	constructor(
		readonly binary: string,
		private readonly command: string[],
	) {}

	/** Starts the process, on the same ports and data if it ran before. */
	async start(): Promise<void> {
		const listen = ["--listen", new URL(this.url).host, "--admin-listen", new URL(this.adminUrl).host];
		const env = { ...process.env, SKIRMISH_ADMIN_TOKEN: this.adminToken, SKIRMISH_NODE_SECRET: "a-node-secret-for-tests" };
		const child = spawn(this.binary, [...this.command, ...listen], { env });
		this.#process = child;
		this.output = "";
		for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (this.output += text));
		await until("the server to be ready", async () => {
			if (child.exitCode !== null) throw new Error(`the server ended:\n${this.output}`);
			const [, players, admin] = /msg=listening players=(\S+) admin=(\S+)\s/.exec(this.output) ?? [];
			if (!admin) return false;
			this.url = `http://${players}`;
			this.adminUrl = `http://${admin}`;
			return (await fetch(`${this.adminUrl}/readyz`).catch(() => undefined))?.ok;
		});
	}

	/** Ends the process as a crash would. */
	async kill(): Promise<void> {
		if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
	}

	/** Calls the operator API, and throws unless it succeeds. */
	async admin<T>(method: string, path: string, body?: unknown): Promise<T> {
		const headers = { Authorization: `Bearer ${this.adminToken}` };
		const response = await fetch(this.adminUrl + path, { method, headers, body: JSON.stringify(body) });
		const text = await response.text();
		if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
		return text === "" ? (undefined as T) : JSON.parse(text);
	}
}
