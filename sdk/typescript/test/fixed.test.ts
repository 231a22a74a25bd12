import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { angle, Hash, num, Rand, type Vec, vec } from "@skirmish/sdk";

type Operation = (...args: never[]) => unknown;

const oneVec = (f: (v: Vec, k: number) => unknown) => (x: number, y: number, k: number) => f({ x, y }, k);
const twoVecs = (f: (v: Vec, w: Vec, t: number) => unknown) => (x: number, y: number, p: number, q: number, t: number) =>
	f({ x, y }, { x: p, y: q }, t);
const draws = (f: (rand: Rand, a: number, b: number) => number) => (seed: string, a: number, b: number) => {
	const rand = Rand.seeded(BigInt(seed));
	return Array.from({ length: 8 }, () => f(rand, a, b));
};
const feeds =
	(f: (hash: Hash, ...args: never[]) => Hash) =>
	(...args: never[]) => {
		const hash = new Hash();
		return [f(hash, ...args).sum(), f(hash, ...args).sum()];
	};

const operations: Record<string, Operation> = {
	FromInt: num.fromInt,
	Degrees: angle.degrees,
	Atan2: angle.atan2,
	"Num.String": num.format,
	"Vec.Add": twoVecs(vec.add),
	"Vec.Sub": twoVecs(vec.sub),
	"Vec.Lerp": twoVecs(vec.lerp),
	"Vec.Dot": twoVecs(vec.dot),
	"Vec.Cross": twoVecs(vec.cross),
	"Vec.Dist": twoVecs(vec.dist),
	NewRand: (seed: string) => Rand.seeded(BigInt(seed)),
	"Rand.Uint32": draws((rand) => rand.uint32()),
	"Rand.IntN": draws((rand, n) => rand.intN(n)),
	"Rand.Range": draws((rand, low, high) => rand.range(low, high)),
	"Rand.Chance": draws((rand, p) => Number(rand.chance(p))),
	"Rand.Angle": draws((rand) => rand.angle()),
	"Rand.Shuffle": (seed: string, n: number) => Rand.seeded(BigInt(seed)).shuffle([...Array(n).keys()]),
	"Hash.Uint32": feeds((hash, n) => hash.uint32(n)),
	"Hash.Num": feeds((hash, n) => hash.uint32(n)),
	"Hash.Angle": feeds((hash, n) => hash.uint32(n)),
	"Hash.Int": feeds((hash, n) => hash.int(n)),
	"Hash.Bool": feeds((hash, n) => hash.bool(n === 1)),
	"Hash.Text": feeds((hash, text) => hash.text(text)),
	"Hash.Vec": feeds((hash, x, y) => hash.vec({ x, y })),
	"Hash.Rand": feeds((hash, a, b, c, counter) => hash.rand(new Rand(a, b, c, counter))),
	Parse: (text: string) => {
		try {
			return num.parse(text);
		} catch (error) {
			return { SyntaxError: "syntax", RangeError: "range" }[error.name];
		}
	},
};

/** The other operations have Go's name, in lower case. */
function namesake(name: string): Operation {
	const [type, method] = name.toLowerCase().split(".");
	return type === "vec" ? oneVec(vec[method]) : { num, angle }[type][method];
}

test("kit/fixed's vectors", () => {
	const file = readFileSync(new URL("../../../kit/fixed/testdata/vectors.json", import.meta.url), "utf8");
	const vectors: Record<string, { in: never[]; out: unknown[] }[]> = JSON.parse(file);
	assert.ok(Object.keys(operations).every((name) => vectors[name].length > 0));
	for (const [name, cases] of Object.entries(vectors)) {
		for (const c of cases) {
			const got = (operations[name] ?? namesake(name))(...c.in);
			assert.deepEqual(typeof got === "object" ? Object.values(got) : [got], c.out, `${name}(${c.in})`);
		}
	}
});
