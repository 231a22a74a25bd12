// Go's fixed.Vec.

import { type Angle, atan2, cos, sin } from "./angle.js";
import { hypot, near, product, sat, unit } from "./exact.js";
import type { Num } from "./num.js";
import * as num from "./num.js";

/** A point or a direction in the plane. It never changes, so copies of a state may share it. */
export interface Vec {
	readonly x: Num;
	readonly y: Num;
}

export const zero: Vec = Object.freeze({ x: 0, y: 0 });

/** Returns the vector with these whole coordinates. */
export function of(x: number, y: number): Vec {
	return { x: num.fromInt(x), y: num.fromInt(y) };
}

export function add(v: Vec, w: Vec): Vec {
	return { x: (v.x + w.x) | 0, y: (v.y + w.y) | 0 };
}

export function sub(v: Vec, w: Vec): Vec {
	return { x: (v.x - w.x) | 0, y: (v.y - w.y) | 0 };
}

export function neg(v: Vec): Vec {
	return sub(zero, v);
}

export function mul(v: Vec, k: Num): Vec {
	return { x: num.mul(v.x, k), y: num.mul(v.y, k) };
}

export function div(v: Vec, k: Num): Vec {
	return { x: num.div(v.x, k), y: num.div(v.y, k) };
}

export function lerp(v: Vec, w: Vec, t: Num): Vec {
	return { x: num.lerp(v.x, w.x, t), y: num.lerp(v.y, w.y, t) };
}

/** That of a vector with itself saturates beyond a length of 181: compare distances with `dist`. */
export function dot(v: Vec, w: Vec): Num {
	return sat(product(v.x, w.x) + product(v.y, w.y));
}

export function cross(v: Vec, w: Vec): Num {
	return sat(product(v.x, w.y) - product(v.y, w.x));
}

export function len(v: Vec): Num {
	return sat(hypot(v.x, v.y));
}

export function dist(v: Vec, w: Vec): Num {
	return sat(hypot(sat(v.x - w.x), sat(v.y - w.y)));
}

/** Returns the vector of length one that points the way v does. The zero vector stays zero. */
export function normalize(v: Vec): Vec {
	if (v.x === 0 && v.y === 0) return zero;
	// Stretch a short vector first, so that rounding its length costs nothing.
	const stretch = 1 << Math.max(0, Math.clz32(Math.abs(v.x) | Math.abs(v.y)) - 1);
	const [x, y] = [v.x * stretch, v.y * stretch];
	const length = hypot(x, y);
	return { x: near(x * unit, length) | 0, y: near(y * unit, length) | 0 };
}

/** Shortens v to about the given length, if it is longer. */
export function limit(v: Vec, length: Num): Vec {
	return hypot(v.x, v.y) <= length ? v : mul(normalize(v), Math.max(length, 0));
}

export function rotate(v: Vec, a: Angle): Vec {
	return { x: dot(v, { x: cos(a), y: -sin(a) }), y: dot(v, { x: sin(a), y: cos(a) }) };
}

export function angle(v: Vec): Angle {
	return atan2(v.y, v.x);
}
