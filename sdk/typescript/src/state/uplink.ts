// What a player sends: one input a tick, acknowledgements and commands.

import { SkirmishError } from "../errors.js";
import { clamp } from "../playout/timing.js";
import * as encode from "../wire/encode.js";
import type { Reply } from "../wire/messages.js";
import { BitWriter, malformed } from "./bits.js";
import { writeRow } from "./delta.js";
import type { Ack } from "./mirror.js";
import type { Layout, Row } from "./schema.js";

const maxInputsInSteer = 8;
/** How many of a connection's commands may wait for their answer. */
const maxCommands = 64;

interface Input {
	/** The moment that the player was looking at, in 256ths of a tick. */
	seen: number;
	row: Row;
}

/** Returns the data of a steer whose first input has the given number. */
export function encodeSteer(layout: Layout, ack: Ack, first: number, inputs: Input[]): Uint8Array {
	const bits = new BitWriter();
	bits.wide(ack.newest + 1).bits(ack.earlier, 32);
	bits.wide(first).small(inputs.length);
	for (const { seen, row } of inputs) writeRow(bits.bits(seen, 32), layout, row);
	return bits.finish();
}

/** One connection's sending, since each has its own numbers. A WebSocket loses nothing, so no input is repeated. */
export class Uplink {
	/** The inputs that the node's state does not include yet. */
	readonly pending: Row[] = [];
	owesAck = false;
	#sent = 0;
	readonly #answers: { resolve(): void; reject(failure: SkirmishError): void }[] = [];

	constructor(
		private readonly layout: Layout,
		private readonly maxPending: number,
		private readonly send: (message: Uint8Array) => void,
	) {}

	/** False once a second of inputs has gone unconfirmed: the avatar then waits for the node. */
	get open(): boolean {
		return this.pending.length < this.maxPending;
	}

	/** Sends the controls once for each of the ticks that have begun. */
	steer(ticks: number, controls: Row | undefined, moment: number, ack: Ack): void {
		const inputs: Input[] = [];
		while (controls && this.open && inputs.length < Math.min(ticks, maxInputsInSteer)) {
			inputs.push({ seen: seenAt(moment), row: controls });
			this.pending.push(controls);
		}
		if (ticks <= 0 || (inputs.length === 0 && !this.owesAck)) return;
		this.send(encode.steer(encodeSteer(this.layout, ack, this.#sent + 1, inputs)));
		this.#sent += inputs.length;
		this.owesAck = false;
	}

	/** Forgets the inputs up to a number. */
	confirm(input: number): void {
		this.pending.splice(0, this.pending.length - Math.max(this.#sent - input, 0));
	}

	command(kind: number, data: Uint8Array, moment: number): Promise<void> {
		if (this.#answers.length === maxCommands) return Promise.reject(tooFast());
		this.send(encode.command(kind, this.#sent, seenAt(moment), data));
		return new Promise((resolve, reject) => this.#answers.push({ resolve, reject }));
	}

	answered({ verdict, reason }: Reply): void {
		const answer = this.#answers.shift();
		if (!answer) throw malformed("the node answered a command that was not sent");
		if (verdict === "accepted") answer.resolve();
		else answer.reject(verdict === "too_fast" ? tooFast() : new SkirmishError("rejected", reason));
	}

	close(): void {
		for (const answer of this.#answers.splice(0)) {
			answer.reject(new SkirmishError("unanswered", "the connection dropped, so the command may or may not have been carried out"));
		}
	}
}

function seenAt(moment: number): number {
	return Math.floor(clamp(256 * moment, 0, 2 ** 32 - 1));
}

function tooFast(): SkirmishError {
	return new SkirmishError("too_fast", "the player sends commands too fast");
}
