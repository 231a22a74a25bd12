import { isPassing, type SkirmishError } from "./errors.js";

const firstRetryMs = 100;
/** Far less than a ticket's life, or the time that a player may be away. */
export const maxRetryMs = 2000;

export type OnRetry = (failure: SkirmishError) => void;

/** Spaces out the retries of one task, unevenly, so that a crowd does not return at once. */
export class Backoff {
	#ceilingMs = 0;

	constructor(
		private readonly onRetry: OnRetry | undefined,
		private readonly limitMs: number = maxRetryMs,
	) {}

	/** Waits after a failure that may pass, or until `wake` resolves, and throws any other. */
	async after(failure: unknown, signal?: AbortSignal, wake?: Promise<void>): Promise<void> {
		signal?.throwIfAborted();
		if (!isPassing(failure)) throw failure;
		this.onRetry?.(failure);
		await this.wait(signal, failure.retryAfterMs, wake);
	}

	async wait(signal?: AbortSignal, extraMs = 0, wake?: Promise<void>): Promise<void> {
		this.#ceilingMs = Math.min(this.limitMs, Math.max(firstRetryMs, 2 * this.#ceilingMs));
		const delayMs = (this.#ceilingMs * (1 + Math.random())) / 2 + extraMs;
		await sleep(delayMs, signal, wake);
	}
}

/** Waits for some time, or until `wake` resolves. */
export async function sleep(ms: number, signal: AbortSignal | undefined, wake?: Promise<void>): Promise<void> {
	await within(
		ms,
		signal,
		(over) =>
			new Promise((resolve) => {
				over.addEventListener("abort", resolve);
				void wake?.then(resolve);
			}),
	);
	signal?.throwIfAborted();
}

/** Runs a task with a signal that aborts after some time, or when the caller's does. */
export async function within<T>(ms: number, signal: AbortSignal | undefined, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
	signal?.throwIfAborted();
	const limit = new AbortController();
	const forward = (): void => limit.abort(signal?.reason);
	const timer = setTimeout(() => limit.abort(new DOMException(`no answer in ${ms / 1000} s`, "TimeoutError")), ms);
	signal?.addEventListener("abort", forward);
	try {
		return await task(limit.signal);
	} finally {
		clearTimeout(timer);
		signal?.removeEventListener("abort", forward);
	}
}
