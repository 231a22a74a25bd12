/** The most that the jitter buffer holds a frame back. One that is later still met an outage, which no buffer should hide. */
export const maxDelayMs = 500;
/** The longest round trip that prediction makes up for. */
export const maxLeadMs = 1000;
/** How far back the buffer looks, and so how soon it shrinks after a bad spell. */
const memoryMs = 4000;
/** By how much the game may run fast or slow to follow a new delay, unnoticed. */
const slew = 0.1;

export function clamp(n: number, least: number, most: number): number {
	return Math.min(Math.max(n, least), most);
}

/**
 * Learns from the network when each frame should be shown. Position 7.25 is a quarter of the way from the state
 * after frame 7 to that after frame 8.
 *
 * A frame's offset is when it arrived less when it was due by its number. The least is that of a frame which nothing held up.
 */
export class Timing {
	readonly intervalMs: number;
	#roundTripMs: number;
	#offsets: number[] = [];
	/** The first offset of those that came in one go with the latest. */
	#burst = 0;
	#spread: { least: number; delay: number } | undefined;

	constructor(frameRate: number, roundTripMs: number) {
		this.intervalMs = 1000 / frameRate;
		this.#roundTripMs = Math.min(roundTripMs, maxLeadMs);
	}

	get known(): boolean {
		return this.#offsets.length > 0;
	}

	/** Drops what it has learnt of the frames' pace, after the match has stood still. */
	forget(): void {
		this.#offsets = [];
	}

	arrived(frame: number, atMs: number): void {
		const offset = atMs - frame * this.intervalMs;
		const latest = this.#offsets.at(-1);
		if (latest === undefined || offset > latest - this.intervalMs / 2) this.#burst = offset;
		else if (this.#burst - offset > maxDelayMs) this.#offsets = []; // a backlog says nothing about the link
		if (this.#offsets.push(offset) > memoryMs / this.intervalMs) this.#offsets.shift();
		this.#spread = undefined;
	}

	/** The position that the jitter buffer aims at. */
	buffered(nowMs: number): number {
		const { least, delay } = this.#measure();
		return (nowMs - least - delay) / this.intervalMs - 1;
	}

	/** The position at which the node will be when an input sent now reaches it. */
	predicted(nowMs: number): number {
		return (nowMs - this.#measure().least + this.#roundTripMs) / this.intervalMs;
	}

	/** The position at which the node is now. */
	present(nowMs: number, roundTripMs: number): number {
		return (nowMs - this.#measure().least + roundTripMs / 2) / this.intervalMs;
	}

	/** Corrects the round trip by the frame in which an input came back. That tells it only roughly, so each step is small. */
	echoed(sentMs: number, frame: number): void {
		const longest = frame * this.intervalMs + this.#measure().least - sentMs;
		const miss = clamp(this.#roundTripMs, longest - this.intervalMs, longest) - this.#roundTripMs;
		this.#roundTripMs = clamp(this.#roundTripMs + Math.min(miss, this.intervalMs) / 2, 0, maxLeadMs);
	}

	/** Moves a position on by the time elapsed, a little more or less if that nears its aim. It jumps if far behind, and never goes back. */
	follow(position: number, aim: number, elapsedMs: number): number {
		const step = elapsedMs / this.intervalMs;
		const gap = aim - (position + step);
		return gap > maxDelayMs / this.intervalMs / 2 ? aim : position + step + clamp(gap, -slew * step, slew * step);
	}

	/** Returns the least offset, and the delay beyond it within which 19 frames in 20 arrive. */
	#measure(): { least: number; delay: number } {
		if (!this.#spread) {
			const least = Math.min(...this.#offsets);
			const timely = this.#offsets.filter((offset) => offset <= least + maxDelayMs).sort((a, b) => a - b);
			this.#spread = { least, delay: (timely[Math.floor((timely.length * 19) / 20)] ?? least) - least };
		}
		return this.#spread;
	}
}
