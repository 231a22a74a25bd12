/** Asks the player to accept a room. */
export interface ReadyCheck {
	roomId: string;
	/** Whether this player has. */
	accepted: boolean;
	/** How many of the `players` have. */
	ready: number;
	players: number;
	/** The time left to answer. */
	leftMs: number;
}

export interface ReadyCheckReply extends Pick<ReadyCheck, "accepted" | "ready" | "players"> {
	room_id: string;
	left_ms: number;
}

export function toReadyCheck({ room_id, left_ms, ...rest }: ReadyCheckReply): ReadyCheck {
	return { roomId: room_id, ...rest, leftMs: left_ms };
}

/** Returns whether the player accepts. The signal aborts once the check is over, as when another player declines. */
export type OnReadyCheck = (check: ReadyCheck, signal: AbortSignal) => boolean | Promise<boolean>;

/** Puts a search's ready checks to its player. The search goes on polling meanwhile, and so learns what came of the answer. */
export class Prompt {
	#open: { roomId: string; over: AbortController } | undefined;

	constructor(
		private readonly ask: OnReadyCheck,
		private readonly send: (roomId: string, accept: boolean, signal: AbortSignal) => Promise<unknown>,
	) {}

	/** Closes the prompt if its check is over, and opens one for a new check. */
	follow(check: ReadyCheck | undefined): void {
		if (this.#open && this.#open.roomId !== check?.roomId) {
			this.#open.over.abort();
			this.#open = undefined;
		}
		if (this.#open || !check || check.accepted) return;
		this.#open = { roomId: check.roomId, over: new AbortController() };
		void this.#answer(check, this.#open.over.signal);
	}

	async #answer(check: ReadyCheck, signal: AbortSignal): Promise<void> {
		let accept = false;
		try {
			accept = await this.ask(check, signal);
		} catch (error) {
			if (!signal.aborted) throw error; // the game's own bug, which must not pass unseen
		} finally {
			if (!signal.aborted) await this.send(check.roomId, accept, signal).catch(() => undefined);
		}
	}
}
