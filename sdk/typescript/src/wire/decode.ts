// Reads what a room sends, as docs/room-protocol.md specifies it.

import { SkirmishError } from "../errors.js";
import { fromUtf8, Reader } from "./bytes.js";
import type { Flag, Frame, Match, Message, Result, Seat } from "./messages.js";
import { audiences, chatCodes, eventKinds, modes, offences, outcomes, refusalCodes, verdicts } from "./messages.js";

const readers: Record<number, (r: Reader) => Message> = {
	6: (r) => ({ type: "checksum", frame: r.u32(), sum: r.u32() }),
	129: (r) => ({ type: "welcome", welcome: { started: r.bool(), inputs: r.u32(), frames: r.u32(), epoch: r.u32(), keep: r.u32() } }),
	130: (r) => ({ type: "start", match: readMatch(r) }),
	131: (r) => ({ type: "frame", frame: readFrame(r) }),
	132: (r) => ({ type: "end", result: readResult(r) }),
	133: (r) => ({ type: "refusal", code: refusalCodes[r.u8()] ?? "refused", reason: r.text() }),
	134: (r) => ({ type: "chat", seat: r.u8(), to: audiences[r.u8()] ?? "all", text: fromUtf8(r.bytes()) }),
	135: (r) => ({ type: "chat_refusal", code: chatCodes[r.u8()] ?? "invalid_chat", waitMs: r.u32(), reason: r.text() }),
	136: (r) => ({ type: "snapshot", snapshot: { frame: r.u32(), inputs: r.list(() => r.u32()), state: r.bytes() } }),
	137: (r) => ({ type: "schema", json: r.bytes() }),
	138: (r) => ({ type: "update", sure: false, data: r.bytes() }),
	139: (r) => ({ type: "update", sure: true, data: r.bytes() }),
	140: (r) => ({ type: "announcement", tick: r.u32(), kind: r.u8(), data: r.bytes() }),
	141: (r) => ({ type: "reply", verdict: verdicts[r.u8()] ?? "rejected", reason: r.text() }),
	142: (r) => ({ type: "replacement", tick: r.u32(), seat: r.u8(), player: readSeat(r) }),
	143: (r) => ({ type: "pong", token: r.u32() }),
	144: (r) => ({ type: "hold", still: r.bool(), awaited: r.list(() => r.u16()), waitMs: r.u32() }),
	145: (r) => ({ type: "carry", serial: r.u64(), state: r.bool(), data: r.bytes() }),
	146: (r) => ({ type: "forget", through: r.u64() }),
	147: () => ({ type: "recall" }),
};

/** Returns undefined for a type that it does not know, and throws a SkirmishError for a message that it cannot read. */
export function decode(data: Uint8Array): Message | undefined {
	const r = new Reader(data);
	const message = readers[r.u8()]?.(r);
	if (message) r.end();
	return message;
}

function readMatch(r: Reader): Match {
	const head = {
		mode: known("mode", modes, r.u8()),
		frameRate: r.u8(),
		checksumEvery: r.u16(),
		logicVersion: r.u32(),
		seed: r.u64(),
		game: r.text(),
		settings: readJson(r),
	};
	const seats = r.list(() => readSeat(r));
	if (head.frameRate === 0 || seats.length === 0) throw new SkirmishError("malformed", "the match has no frame rate or no seats");
	return { ...head, seats, teams: 1 + Math.max(...seats.map((seat) => seat.team)) };
}

function readSeat(r: Reader): Seat {
	return {
		team: r.u8(),
		heroId: r.u32(),
		rating: r.f64(),
		playerId: r.text(),
		bot: r.bool(),
		name: r.text(),
		profile: readJson(r),
		data: readJson(r),
		role: r.text(),
	};
}

function readFrame(r: Reader): Frame {
	const frame: Frame = { number: r.u32(), events: [] };
	while (r.left > 0) {
		const [kind, seat, input] = [eventKinds[r.u8()], r.u8(), r.bytes(r.u16())];
		if (kind === "input" || kind === "bot_input") frame.events.push({ kind, seat, input });
		else if (kind) frame.events.push({ kind, seat });
	}
	return frame;
}

function readResult(r: Reader): Result {
	return {
		outcome: known("outcome", outcomes, r.u8()),
		ranks: r.list(() => r.u16()),
		forfeited: r.list(() => r.u16()),
		flags: r.list((): Flag => ({ seat: r.u8(), offence: offences[r.u8()] ?? "unknown", frame: r.u32() })),
		reason: r.text(),
		data: r.list(() => readJson(r)),
	};
}

function readJson(r: Reader): unknown {
	const text = fromUtf8(r.bytes(r.u16()));
	try {
		return text === "" ? undefined : JSON.parse(text);
	} catch (cause) {
		throw new SkirmishError("malformed", "a field of JSON does not parse", { cause });
	}
}

function known<Name>(what: string, names: readonly (Name | undefined)[], number: number): Name {
	const name = names[number];
	if (name === undefined) throw new SkirmishError("bad_version", `this client does not know ${what} ${number}`);
	return name;
}
