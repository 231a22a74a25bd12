// Go's fixed.Angle. End a sum or a difference with `& 0xffff`, which wraps it by a whole turn.

import { div, near } from "./exact.js";
import { clamp, type Num } from "./num.js";
import type { Vec } from "./vec.js";

/** A direction in 65536ths of a turn, from the X axis toward the Y axis. */
export type Angle = number;

const turn = 65536;
export const quarterTurn: Angle = turn / 4;
export const halfTurn: Angle = turn / 2;

const sineTerms = [3864, 172272, 5026995, 85569306, 693598668, 1686629713];
const arctangentTerms = [560967, 2417684, 5145904, 8345759, 14224870, 42722609];

/** Returns the angle nearest to a whole number of degrees. */
export function degrees(n: number): Angle {
	return near((n % 360) * turn, 360) & 0xffff;
}

/** For rendering. Keep the result out of the simulation. */
export function radians(a: Angle): number {
	return a * ((2 * Math.PI) / turn);
}

/** Returns the shortest turn from a to b, in steps from -32768 to 32767. */
export function to(a: Angle, b: Angle): number {
	return ((b - a) << 16) >> 16;
}

/** Turns a the short way toward b, by at most limit. */
export function toward(a: Angle, b: Angle, limit: Angle): Angle {
	return (a + clamp(to(a, b), -limit, limit)) & 0xffff;
}

export function sin(a: Angle): Num {
	const x = a & (halfTurn - 1);
	const sine = near(polynomial(sineTerms, Math.min(x, halfTurn - x) * 64), 16384);
	return (a & halfTurn ? -sine : sine) | 0;
}

export function cos(a: Angle): Num {
	return sin(a + quarterTurn);
}

/** Returns the vector of length one that points along a. */
export function vec(a: Angle): Vec {
	return { x: cos(a), y: sin(a) };
}

/** Returns the direction of (x, y), or zero if both are zero. */
export function atan2(y: Num, x: Num): Angle {
	if (x === 0 && y === 0) return 0;
	const [across, up] = [Math.abs(x), Math.abs(y)];
	let a = near(polynomial(arctangentTerms, div(Math.min(across, up) * 2 ** 20, Math.max(across, up))), 4096);
	if (up > across) a = quarterTurn - a;
	if (x < 0) a = halfTurn - a;
	return (y < 0 ? -a : a) & 0xffff;
}

function polynomial(terms: number[], x: number): number {
	const scale = (n: number): number => div(n * x, 2 ** 20);
	return scale(terms.reduce((sum, term) => term - scale(scale(sum)), 0));
}
