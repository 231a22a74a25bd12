/** Every failure that the SDK reports, but for an abort and a wrong argument. */
export class SkirmishError extends Error {
	override readonly name = "SkirmishError";
	/** Stable: the lobby's, a room's or the SDK's own. Empty if something other than Skirmish answered. */
	readonly code: string;
	/** For people. */
	readonly detail: string;
	/** The lobby's HTTP status, or zero. */
	readonly status: number;
	/** How long the lobby or the room asked the client to wait, or zero. */
	readonly retryAfterMs: number;

	constructor(code: string, detail: string, more: { status?: number; retryAfterMs?: number; cause?: unknown } = {}) {
		super(`${code || `HTTP ${more.status}`}: ${detail}`, "cause" in more ? { cause: more.cause } : {});
		this.code = code;
		this.detail = detail;
		this.status = more.status ?? 0;
		this.retryAfterMs = more.retryAfterMs ?? 0;
	}
}

/** Reports whether something thrown is a {@link SkirmishError} with one of the codes. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
	return error instanceof SkirmishError && codes.includes(error.code);
}

/** Reports whether the same call may succeed later. */
export function isPassing(error: unknown): error is SkirmishError {
	return (
		error instanceof SkirmishError &&
		(hasCode(error, "unreachable", "flooded", "moved") || error.status >= 500 || [408, 429].includes(error.status))
	);
}
