// Reads the file that docs/replays.md specifies.

import { SkirmishError } from "./errors.js";
import { BitReader } from "./state/bits.js";
import { readHeader } from "./state/mirror.js";
import { fromUtf8, Reader } from "./wire/bytes.js";
import { decode } from "./wire/decode.js";
import type { Announcement, Frame, Match, Replacement, Result, Update } from "./wire/messages.js";

const magic = "SKIRMISH";
const headerSize = magic.length + 2 + 4 + 4;
const version = 1;
/** Bounds what a small file may unpack to. */
const maxContent = 256 << 20;

/** A whole match. */
export interface Replay {
	roomId: string;
	queue: string;
	endedAt: Date | undefined;
	match: Match;
	/** The number of the last frame or tick. */
	length: number;
	frames: Frame[];
	/** By frame: the node's own, or those that a majority agreed on. */
	checksums: Map<number, number>;
	/** In state sync, these two take the place of the frames and checksums. */
	schema: Uint8Array | undefined;
	stream: (Update | Announcement)[];
	/** Those who took over a seat from the players of `match`, in order. */
	joiners: Replacement[];
	result: Result;
}

/** Reads a replay file. It fails with `bad_replay`, and says what is wrong. */
export async function parseReplay(file: Uint8Array): Promise<Replay> {
	const body = checkedBody(file);
	try {
		return readRecords(new Reader(await unpack(body)));
	} catch (cause) {
		const detail = cause instanceof SkirmishError ? cause.detail : "its content is unreadable";
		throw new SkirmishError("bad_replay", `the replay is damaged: ${detail}`, { cause });
	}
}

function checkedBody(file: Uint8Array): Uint8Array {
	const bad = (detail: string): SkirmishError => new SkirmishError("bad_replay", detail);
	if (file.length === 0) throw bad("the file is empty");
	if (!magic.startsWith(fromUtf8(file.subarray(0, magic.length)))) throw bad(`the file is not a replay: it does not start with "${magic}"`);
	if (file.length < headerSize) throw bad(`the replay is truncated: it has ${file.length} bytes, fewer than its header`);
	const r = new Reader(file.subarray(magic.length));
	const [format, size, sum, body] = [r.u16(), r.u32(), r.u32(), r.bytes()];
	if (format !== version) throw bad(`the replay has format version ${format}; this program reads version ${version}`);
	if (body.length < size) throw bad(`the replay is truncated: it has ${file.length} of its ${headerSize + size} bytes`);
	if (body.length > size) throw bad(`the replay is damaged: ${body.length - size} bytes follow its end`);
	if (crc32(body) !== sum) throw bad("the replay is damaged: its content does not match its checksum");
	return body;
}

function crc32(data: Uint8Array): number {
	let crc = ~0;
	for (const byte of data) {
		crc ^= byte;
		for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
	}
	return ~crc >>> 0;
}

async function unpack(body: Uint8Array): Promise<Uint8Array> {
	let size = 0;
	const limit = new TransformStream<Uint8Array, Uint8Array>({
		transform(chunk, out) {
			size += chunk.length;
			if (size > maxContent) throw new SkirmishError("bad_replay", `it unpacks to over ${maxContent >> 20} MiB`);
			out.enqueue(chunk);
		},
	});
	const content = new Blob([body.slice()]).stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
	return new Uint8Array(await new Response(content).arrayBuffer());
}

function readRecords(content: Reader): Replay {
	const damaged = (detail: string): SkirmishError => new SkirmishError("bad_replay", detail);
	const next = (): Uint8Array => content.bytes(content.u32());
	const info: { room_id?: string; queue?: string; ended_at?: string } = JSON.parse(fromUtf8(next()));
	const start = decode(next());
	if (start?.type !== "start") throw damaged("the start of the match is out of place");
	const frames: Frame[] = [];
	const checksums = new Map<number, number>();
	const stream: Replay["stream"] = [];
	const joiners: Replacement[] = [];
	const joinedAt = new Map<number, number>();
	let schema: Uint8Array | undefined;
	for (;;) {
		const record = decode(next());
		if (record?.type === "frame" && record.frame.number !== frames.push(record.frame)) {
			throw damaged(`frame ${record.frame.number} follows frame ${frames.length - 1}`);
		}
		if (record?.type === "checksum") checksums.set(record.frame, record.sum);
		if (record?.type === "schema") schema = record.json;
		if (record?.type === "update" || record?.type === "announcement") stream.push(record);
		if (record?.type === "replacement" && record.tick > (joinedAt.get(record.seat) ?? 0)) {
			if (record.seat >= start.match.seats.length) throw damaged(`a player joins in seat ${record.seat}, which does not exist`);
			joinedAt.set(record.seat, record.tick); // keyframes repeat it
			joiners.push(record);
		}
		if (record?.type !== "end") continue;
		content.end();
		const endedAt = info.ended_at ? new Date(info.ended_at) : undefined;
		const last = stream.findLast(({ type }) => type === "update");
		const length = last ? readHeader(new BitReader(last.data)).tick : frames.length;
		const where = { roomId: info.room_id ?? "", queue: info.queue ?? "", endedAt };
		return { ...where, match: start.match, length, frames, checksums, schema, stream, joiners, result: record.result };
	}
}
