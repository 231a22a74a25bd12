import type { Message } from "../wire/messages.js";

/** For how long frames or updates may be overdue before the player is told. */
const stallMs = 750;

/** Why play stands still. The room gets over it by itself. */
export interface Pause {
	/**
	 * `reconnecting`: the node is silent or out of reach, or the match is moving to another. `waiting`: the match was restored,
	 * and holds still until its players are back. `counting`: the node has ended the match, and the lobby has yet to agree.
	 */
	reason: "reconnecting" | "waiting" | "counting";
	/** The seats whose players are not back, while waiting. */
	awaited: readonly number[];
	/** How much longer the room waits for them, or zero if no deadline runs. */
	leftMs: number;
}

/** Whether the match flows on one connection. */
export class Flow {
	#hold: { awaited: number[]; untilMs: number } | undefined;
	#flowedAtMs: number | undefined;

	get still(): boolean {
		return this.#hold !== undefined;
	}

	note(message: Message, atMs: number): void {
		if (message.type === "frame" || message.type === "update") this.#flowedAtMs = atMs;
		if (message.type !== "hold") return;
		this.#hold = message.still ? { awaited: message.awaited, untilMs: atMs + message.waitMs } : undefined;
		this.#flowedAtMs = undefined;
	}

	pause(connected: boolean, frameRate: number, nowMs: number): Pause | undefined {
		if (this.#hold) return { reason: "waiting", awaited: this.#hold.awaited, leftMs: Math.max(0, this.#hold.untilMs - nowMs) };
		const stalled = nowMs - (this.#flowedAtMs ?? nowMs) > 1000 / frameRate + stallMs;
		return connected && !stalled ? undefined : { reason: "reconnecting", awaited: [], leftMs: 0 };
	}
}
