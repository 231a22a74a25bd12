import { SkirmishError } from "../errors.js";
import { Backoff, type OnRetry } from "../retry.js";
import type { Lobbies } from "./lobbies.js";

export interface CallOptions {
	/** Aborts the call, which then throws the signal's reason. */
	signal?: AbortSignal;
}

export interface Request extends CallOptions {
	body?: unknown;
	/** For how long the lobby may hold the request, or its answer may take to arrive. */
	waitMs?: number;
}

interface Login {
	player_id: string;
	token: string;
}

/** Calls a lobby as one player, and logs in when it has no token that works. */
export class Http {
	#login: Login | undefined;

	constructor(
		private readonly lobbies: Lobbies,
		/** A device id, or a source of the studio's tokens. */
		private readonly proof: string | (() => string | Promise<string>),
		readonly onRetry: OnRetry | undefined,
	) {}

	get loggedIn(): boolean {
		return this.#login !== undefined;
	}

	get playerId(): string | undefined {
		return this.#login?.player_id;
	}

	/** Gets a new token and returns the player's id. */
	async login({ signal }: CallOptions = {}): Promise<string> {
		const body = typeof this.proof === "string" ? { device_id: this.proof } : { token: await this.proof() };
		this.#login = parse<Login>("/v1/login", await this.#send("POST", "/v1/login", { body, signal }));
		return this.#login.player_id;
	}

	/** Tries each lobby once, and returns the answer's JSON, or undefined for an empty one. */
	async json<Reply>(method: string, path: string, request: Request = {}): Promise<Reply> {
		const body = await this.bytes(method, path, request);
		return body.length === 0 ? (undefined as Reply) : parse(path, body);
	}

	async bytes(method: string, path: string, request: Request = {}): Promise<Uint8Array> {
		if (this.#login) {
			try {
				return await this.#send(method, path, request, this.#login.token);
			} catch (error) {
				if (!(error instanceof SkirmishError) || error.status !== 401) throw error;
			}
		}
		await this.login(request);
		return this.#send(method, path, request, this.#login?.token);
	}

	/** Repeats a call until it works or fails for good. */
	async insist<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
		for (const retries = new Backoff(this.onRetry); ; ) {
			try {
				return await call();
			} catch (failure) {
				await retries.after(failure, signal);
			}
		}
	}

	#send(method: string, path: string, request: Request, token?: string): Promise<Uint8Array> {
		const body = JSON.stringify(request.body);
		const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(body && { "Content-Type": "application/json" }) };
		return this.lobbies.try(request.waitMs ?? 0, request.signal, async (url, signal) => {
			let response: Response;
			let reply: Uint8Array;
			try {
				// Through its cache, a browser makes one tab's poll wait for another's at the same URL.
				response = await fetch(url + path, { method, headers, body, signal, cache: "no-store" });
				reply = new Uint8Array(await response.arrayBuffer());
			} catch (cause) {
				const foreign = globalThis.location !== undefined && !url.startsWith(location.origin);
				const hint = foreign ? `, or its --allow-origin lacks ${location.origin}` : "";
				throw new SkirmishError("unreachable", `the lobby at ${url} did not answer${hint}`, { cause });
			}
			if (!response.ok) throw refusal(response, reply);
			return reply;
		});
	}
}

function parse<Reply>(path: string, body: Uint8Array): Reply {
	try {
		return JSON.parse(new TextDecoder().decode(body));
	} catch (cause) {
		throw new SkirmishError("malformed", `the answer to ${path} is not a lobby's`, { cause });
	}
}

function refusal(response: Response, body: Uint8Array): SkirmishError {
	let problem: { code?: string; detail?: string } | null = null;
	try {
		problem = parse("", body);
	} catch {
		// A proxy's error page has a status and no more.
	}
	const retryAfterMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
	return new SkirmishError(problem?.code ?? "", problem?.detail ?? response.statusText, { status: response.status, retryAfterMs });
}
