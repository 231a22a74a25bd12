// What a player sends, as docs/room-protocol.md specifies it.

import { toUtf8, Writer } from "./bytes.js";
import { type Audience, audiences } from "./messages.js";

const version = 1;

export interface Join {
	seat: number;
	frames: number;
	snapshot: boolean;
	roomId: string;
	key: string;
	spectator: string;
	epoch: number;
	carries: boolean;
}

const message = (type: number): Writer => new Writer().u8(type);

export function join({ seat, frames, snapshot, roomId, key, spectator, epoch, carries }: Join): Uint8Array {
	const head = message(0x01).u8(version).u8(seat).u32(frames).bool(snapshot);
	return head.text(roomId).text(key).text(spectator).u32(epoch).bool(carries).finish();
}

export function input(data: Uint8Array): Uint8Array {
	return message(0x02).bytes(data).finish();
}

export function vote(ranks: readonly number[]): Uint8Array {
	return ranks.reduce((out, rank) => out.u16(rank), message(0x03).u16(ranks.length)).finish();
}

export function leave(): Uint8Array {
	return message(0x04).finish();
}

export function say(to: Audience, text: string): Uint8Array {
	return message(0x05).u8(audiences.indexOf(to)).bytes(toUtf8(text)).finish();
}

export function checksum(frame: number, sum: number): Uint8Array {
	return message(0x06).u32(frame).u32(sum).finish();
}

export function steer(data: Uint8Array): Uint8Array {
	return message(0x07).bytes(data).finish();
}

export function command(kind: number, after: number, seen: number, data: Uint8Array): Uint8Array {
	return message(0x08).u8(kind).u32(after).u32(seen).bytes(data).finish();
}

export function offer(data: Uint8Array): Uint8Array {
	return message(0x09).bytes(data).finish();
}

export function ping(token: number): Uint8Array {
	return message(0x0f).u32(token).finish();
}
