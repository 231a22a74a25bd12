// Integer arithmetic that is exact in a JavaScript number, named as in docs/kit/fixed.md.

export const unit = 65536;

export function div(n: number, d: number): number {
	return Math.trunc(n / d);
}

/** Divides by a positive d, and rounds halves away from zero. */
export function near(n: number, d: number): number {
	return div(n < 0 ? n - div(d, 2) : n + div(d, 2), d);
}

export function sat(n: number): number {
	return Math.min(Math.max(n, -0x80000000), 0x7fffffff) | 0;
}

/** a·b in steps, in two parts since the whole may pass 2⁵³. */
export function product(a: number, b: number): number {
	return div(a, unit) * b + div((a % unit) * b, unit);
}

/** Corrects a guess at a root, so that the result does not depend on the machine's Math.sqrt. */
export function root(guess: number, excess: (root: number) => number): number {
	let r = Math.floor(guess);
	while (excess(r) < 0) r--;
	while (excess(r + 1) >= 0) r++;
	return r;
}

export function hypot(x: number, y: number): number {
	const high = (n: number): number => n * div(n, unit);
	const low = (n: number): number => n * (n % unit);
	return root(Math.sqrt(x * x + y * y), (r) => (high(x) + high(y) - high(r)) * unit + (low(x) + low(y) - low(r)));
}

export function rotateLeft(word: number, bits: number): number {
	return (word << bits) | (word >>> (32 - bits));
}
