// The twin of internal/geo/geo.go. Lengths are in metres, and y grows downwards.

export interface Vec {
	X: number;
	Y: number;
}

export interface Circle {
	Pos: Vec;
	Radius: number;
}

export const fullTurn = 2 * Math.PI;

export const vec = (X: number, Y: number): Vec => ({ X, Y });
export const add = (a: Vec, b: Vec): Vec => vec(a.X + b.X, a.Y + b.Y);
export const sub = (a: Vec, b: Vec): Vec => vec(a.X - b.X, a.Y - b.Y);
export const scale = (v: Vec, k: number): Vec => vec(v.X * k, v.Y * k);
export const length = (v: Vec): number => Math.hypot(v.X, v.Y);
export const dist = (a: Vec, b: Vec): number => length(sub(a, b));
export const mix = (a: Vec, b: Vec, share: number): Vec => add(a, scale(sub(b, a), share));
export const limit = (v: Vec, most: number): Vec => (length(v) > most ? scale(v, most / length(v)) : v);
export const clamp = (n: number, least: number, most: number): number => Math.min(Math.max(n, least), most);

/** The angle of the way from one point to another. */
export const bearing = (from: Vec, to: Vec): number => Math.atan2(to.Y - from.Y, to.X - from.X);

/** The point at an angle and a distance from another. */
export const ahead = (from: Vec, angle: number, distance: number): Vec => add(from, scale(vec(Math.cos(angle), Math.sin(angle)), distance));

/** Returns how far a ray goes before it meets the circle, or Infinity. */
export function ray({ Pos, Radius }: Circle, from: Vec, angle: number): number {
	const off = bearing(from, Pos) - angle;
	const [along, aside] = [dist(from, Pos) * Math.cos(off), dist(from, Pos) * Math.sin(off)];
	return along < 0 || Math.abs(aside) > Radius ? Infinity : Math.max(0, along - Math.sqrt(Radius ** 2 - aside ** 2));
}
