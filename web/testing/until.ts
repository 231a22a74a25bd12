import { setTimeout as pause } from "node:timers/promises";

/** How long a test waits for anything: enough for a very busy machine. */
export const patienceMs = 60_000;

/** Asks again and again until the answer is truthy, and returns it. */
export async function until<T>(what: string, ask: () => T | Promise<T>): Promise<NonNullable<T>> {
	for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await pause(25)) {
		const answer = await ask();
		if (answer) return answer;
	}
	throw new Error(`waited ${patienceMs / 1000} s for ${what}`);
}
