// The twin of field.go.

import { num, type Vec, vec } from "@skirmish/sdk";

const rows = [
	"#####################",
	"#...................#",
	"#...................#",
	"#...##...###...##...#",
	"#...#...........#...#",
	"#...#...........#...#",
	"#.......#...#.......#",
	"#...#...........#...#",
	"#...#...........#...#",
	"#...##...###...##...#",
	"#...................#",
	"#...................#",
	"#####################",
];

/** The size of the field, in tiles. Y grows downward. */
export const width = 21;
export const height = 13;

export const starts: readonly [Vec, Vec] = [centre(2, 6), centre(18, 6)];
/** Where pickups appear. */
export const depots: readonly Vec[] = [centre(10, 1), centre(10, 6), centre(10, 11)];

/** Reports whether a tile is solid, as is everything outside the field. */
export function isWall(x: number, y: number): boolean {
	return rows[y]?.[x] !== ".";
}

export function inWall({ x, y }: Vec): boolean {
	return isWall(num.floor(x), num.floor(y));
}

function centre(x: number, y: number): Vec {
	return vec.add(vec.of(x, y), { x: num.half, y: num.half });
}
