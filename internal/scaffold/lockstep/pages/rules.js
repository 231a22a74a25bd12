// The rules of main.go once more. The two must agree to the bit, so change them together.

import { Hash, Rand } from "/sdk/skirmish.js";

export const size = 15;

export const game = {
	name: "mygame",
	start: (match) => new Floor(match),
	writeInput: (out, { dx, dy }) => out.u8(dx).u8(dy), // the fields of Turn, in their order
	readInput: (from) => ({ dx: from.i8(), dy: from.i8() }),
};

class Floor {
	constructor(match) {
		this.match = match;
		this.tiles = new Uint8Array(size * size);
		this.rollers = match.seats.map(({ team }, i) => ({
			x: (i % 2) * (size - 1),
			y: (((i + 1) >> 1) % 2) * (size - 1),
			dx: 0,
			dy: 0,
			team,
		}));
		this.bombX = this.bombY = size >> 1;
		this.left = (match.settings?.seconds ?? 45) * match.frameRate;
		this.rand = Rand.seeded(match.seed);
	}

	step(frame) {
		for (const { seat, input } of frame.events) {
			if (input) Object.assign(this.rollers[seat], { dx: clamp(input.dx, -1, 1), dy: clamp(input.dy, -1, 1) });
		}
		for (const i of this.rollers.keys()) {
			const r = this.rollers[(i + frame.number) % this.rollers.length];
			[r.x, r.y] = [clamp(r.x + r.dx, 0, size - 1), clamp(r.y + r.dy, 0, size - 1)];
			this.paint(r.x, r.y, 0, r.team);
			if (Math.max(Math.abs(r.x - this.bombX), Math.abs(r.y - this.bombY)) <= 1) {
				this.paint(this.bombX, this.bombY, 2, r.team);
				[this.bombX, this.bombY] = [this.rand.intN(size), this.rand.intN(size)];
			}
		}
		this.left--;
	}

	paint(x, y, reach, team) {
		for (let row = Math.max(y - reach, 0); row <= Math.min(y + reach, size - 1); row++) {
			for (let column = Math.max(x - reach, 0); column <= Math.min(x + reach, size - 1); column++) {
				this.tiles[row * size + column] = 1 + team;
			}
		}
	}

	checksum() {
		return new Hash().bytes(this.tiles).rand(this.rand).sum();
	}

	scores() {
		return Array.from({ length: this.match.teams }, (_, team) => this.tiles.filter((tile) => tile === 1 + team).length);
	}

	ranks() {
		return this.left > 0 ? undefined : this.scores().map((score, _, all) => 1 + all.filter((other) => other > score).length);
	}

	/** A copy lets the page glide between frames, and show your turn before the server confirms it. */
	clone() {
		const rollers = this.rollers.map((r) => ({ ...r }));
		return Object.assign(Object.create(Floor.prototype), this, { tiles: this.tiles.slice(), rollers, rand: this.rand.clone() });
	}
}

function clamp(n, low, high) {
	return Math.min(Math.max(n, low), high);
}
