import assert from "node:assert/strict";
import { test } from "node:test";
import { Mirror } from "../src/state/mirror.js";
import { pack } from "../src/state/pack.js";
import { StateScene } from "../src/state/scene.js";
import { named, parseSchema } from "../src/state/schema.js";
import { Timeline } from "../src/state/timeline.js";
import { exactly } from "../src/state/unpack.js";
import type { Match } from "../src/wire/messages.js";

const clock = { name: "Clock", kind: "struct", fields: [{ name: "Tick", kind: "int32" }] };
const schema = parseSchema(Buffer.from(JSON.stringify({ input: clock, entities: [clock], commands: [], events: [] })));
const layout = named(schema.entities, "Clock", "entity");

/** Each of its entities holds the number of the tick. It is shown two ticks behind. */
class Clocks extends StateScene {
	readonly #mirror = new Mirror(schema.entities, 20);

	constructor(...ids: number[]) {
		super(schema, { frameRate: 20 } as Match, 0);
		for (const id of ids) this.#mirror.entities.set(id, new Timeline(layout, 20));
	}

	step(what: "shown" | "predicted" | "gone"): void {
		const tick = ++this.#mirror.latest.tick;
		const row = pack(layout, { Tick: tick });
		for (const entity of this.#mirror.entities.values()) entity.put(tick, what === "gone" ? undefined : row);
		this.show(this.#mirror, Math.max(tick - 2, 1), 0, what === "predicted" ? { id: 1, row, blend: exactly(row) } : undefined);
	}
}

test("a predicted entity that is removed does not go back in time first", () => {
	const scene = new Clocks(1);
	const seen: unknown[] = [];
	scene.onChange("Clock", ({ Tick }) => seen.push(Tick));
	scene.onRemove("Clock", () => seen.push("removed"));
	for (const what of ["predicted", "predicted", "predicted", "gone", "gone", "gone"] as const) scene.step(what);
	assert.deepEqual(seen, [2, 3, "removed"]);
});

test("a listener that a listener adds hears of each spawn once", () => {
	const scene = new Clocks(1, 2);
	const seen: number[] = [];
	scene.onSpawn("Clock", (_, id) => id === 1 && scene.onSpawn("Clock", (_, id) => seen.push(id)));
	scene.step("shown");
	assert.deepEqual(seen, [1, 2]);
});
