// patch.mjs ENTITIES TICKS: the bytes an entity a tick, for the swarm of ../patch.go.
import { Decoder, Encoder } from "@colyseus/schema";
import { Drifter, SIDE, Swarm } from "./schema.mjs";

const [entities, ticks] = process.argv.slice(2).map(Number);
const step = (most) => (2 * Math.random() - 1) * most;

Encoder.BUFFER_SIZE = 256 * 1024;
const swarm = new Swarm();
const encoder = new Encoder(swarm);
const decoder = new Decoder(new Swarm());
for (let i = 0; i < entities; i++) {
	swarm.drifters.set(String(i), new Drifter({ x: Math.random() * SIDE, y: Math.random() * SIDE, angle: step(Math.PI) }));
}
decoder.decode(encoder.encodeAll());
encoder.discardChanges();

let bytes = 0;
for (let tick = 0; tick < ticks; tick++) {
	for (const drifter of swarm.drifters.values()) {
		drifter.x += step(0.25);
		drifter.y += step(0.25);
		drifter.angle += step(0.05);
	}
	const patch = encoder.encode();
	bytes += 1 + patch.length; // the message's type
	decoder.decode(patch);
	encoder.discardChanges();
}
if (JSON.stringify(decoder.state) !== JSON.stringify(swarm)) throw new Error("the patches do not add up to the state");
console.log(bytes / ticks / entities);
