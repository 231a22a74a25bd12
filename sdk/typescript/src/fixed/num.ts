// Go's fixed.Num. Add, subtract and compare with the operators; end with `| 0` where a sum may wrap, or after `/`.

import { near, product, div as quotient, root, sat, unit } from "./exact.js";

/** A number from -32768 to just under 32768, as a whole count of steps of 1/65536. */
export type Num = number;

export const one: Num = unit;
export const half: Num = unit / 2;
export const epsilon: Num = 1;
export const max: Num = 0x7fffffff;
export const min: Num = -0x80000000;
export const pi: Num = 205887;

export function fromInt(n: number): Num {
	return sat(n * unit);
}

/** Rounds toward zero, to a plain integer. */
export function int(a: Num): number {
	return (a / unit) | 0;
}

export function floor(a: Num): number {
	return a >> 16;
}

export function ceil(a: Num): number {
	return Math.ceil(a / unit) | 0;
}

/** Rounds halves away from zero, to a plain integer. */
export function round(a: Num): number {
	return near(a, unit) | 0;
}

/** For rendering. Keep the result out of the simulation. */
export function toFloat(a: Num): number {
	return a / unit;
}

export function abs(a: Num): Num {
	return sat(Math.abs(a));
}

export function clamp(a: Num, low: Num, high: Num): Num {
	return Math.min(Math.max(a, low), high);
}

/** Rounds toward zero, and saturates. */
export function mul(a: Num, b: Num): Num {
	return sat(quotient(a * b, unit)); // a product too large to be exact saturates anyway
}

/** Rounds toward zero, and saturates. Dividing by zero gives `max`, `min` or zero, by the sign of a. */
export function div(a: Num, b: Num): Num {
	return sat(b === 0 ? a * 2 ** 32 : quotient(a * unit, b));
}

export function lerp(a: Num, b: Num, t: Num): Num {
	return sat(a + product(b - a, t));
}

/** Rounds down. That of a negative number is zero. */
export function sqrt(a: Num): Num {
	const n = Math.max(a, 0) * unit;
	return root(Math.sqrt(n), (r) => n - r * r);
}

/** Returns the number nearest to a decimal such as "-12.375". It throws a SyntaxError or a RangeError. */
export function parse(text: string): Num {
	const [, sign, whole = "", fraction = ""] = /^([+-]?)(\d*)(?:\.(\d*))?$/.exec(text) ?? [];
	const quoted = JSON.stringify(text.slice(0, 40));
	if (whole + fraction === "") throw new SyntaxError(`${quoted} is not a plain decimal such as -12.375`);
	const halfSteps = [...fraction].reduceRight((sum, digit) => quotient(Number(digit) * 2 * unit + sum, 10), 0);
	const steps = (sign === "-" ? -1 : 1) * (Number(whole) * unit + quotient(halfSteps + 1, 2));
	if (steps < min || steps > max) throw new RangeError(`${quoted} is not from ${format(min)} to ${format(max)}`);
	return steps | 0;
}

/** Returns the shortest decimal that `parse` reads back as a, such as "0.1". */
export function format(a: Num): string {
	const fraction = Math.abs(a) % unit;
	// Five places are finer than a step, so the loop ends by then.
	for (let scale = 1; ; scale *= 10) {
		const digits = near(fraction * scale, unit);
		if (near(digits * unit, scale) === fraction) return decimal(a, `${scale + digits}`.slice(1));
	}
}

/** Returns every digit of a, such as "0.100006103515625". */
export function exact(a: Num): string {
	let digits = "";
	for (let rest = Math.abs(a) % unit; rest > 0; rest = (rest * 10) % unit) digits += quotient(rest * 10, unit);
	return decimal(a, digits);
}

function decimal(a: Num, digits: string): string {
	return `${a < 0 ? "-" : ""}${quotient(Math.abs(a), unit)}${digits && "."}${digits}`;
}
