// The one way to the lobby: the operator API, with the admin token.

const timeoutMs = 10_000;
const downloadTimeoutMs = 120_000;
const tokenKey = "skirmish-admin-token";

/** The token lasts as long as the tab. It is never a cookie, so no other site can act with it. */
export const session = {
	token: (): string | null => sessionStorage.getItem(tokenKey),
	begin: (token: string): void => sessionStorage.setItem(tokenKey, token),
	end: (): void => sessionStorage.removeItem(tokenKey),
};

export class ApiError extends Error {
	/** `status` is 0 if nothing answered. */
	constructor(
		readonly status: number,
		readonly code: string,
		detail: string,
	) {
		super(detail);
	}

	/** Whether the lobby is away or unwell, as opposed to refusing. */
	get outage(): boolean {
		return this.status === 0 || this.status >= 500;
	}
}

export function explain(error: unknown): string {
	const text = error instanceof Error ? error.message : `${error}`;
	return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** Escapes the values in a path: path`players/${id}/ban`. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
	return String.raw(parts, ...values.map(encodeURIComponent));
}

async function call<T>(method: string, url: string, body: unknown, limitMs: number, read: (response: Response) => Promise<T>): Promise<T> {
	const headers = { Authorization: `Bearer ${session.token()}`, "Content-Type": "application/json" };
	const request: RequestInit = { method, headers, body: JSON.stringify(body), cache: "no-store", signal: AbortSignal.timeout(limitMs) };
	let response: Response;
	try {
		response = await fetch(`v1/admin/${url}`, request);
		if (response.ok) return await read(response);
	} catch {
		throw new ApiError(0, "", `the lobby does not answer${method === "GET" ? "" : ", so this may or may not have happened"}`);
	}
	const problem: { code?: string; detail?: string } = await response.json().catch(() => ({}));
	throw new ApiError(response.status, problem.code ?? "", problem.detail ?? `the lobby's address answers ${response.status}`);
}

/** Reads a route under /v1/admin/. Empty parameters are left out. */
export function get<T>(url: string, parameters: Record<string, string> = {}): Promise<T> {
	const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== ""));
	return send<T>("GET", query.size > 0 ? `${url}?${query}` : url);
}

export function send<T>(method: string, url: string, body?: unknown): Promise<T> {
	return call(method, url, body, timeoutMs, async (response) => JSON.parse((await response.text()) || "null"));
}

/** Saves an answer as a file. A plain link could not carry the token. */
export async function download(url: string, filename: string): Promise<void> {
	const link = document.createElement("a");
	link.href = URL.createObjectURL(await call("GET", url, undefined, downloadTimeoutMs, (response) => response.blob()));
	link.download = filename;
	link.click();
	setTimeout(() => URL.revokeObjectURL(link.href), downloadTimeoutMs);
}
