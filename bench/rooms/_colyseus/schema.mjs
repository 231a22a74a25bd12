// The state and the input, field for field as in ../plaza.
import { schema, t } from "@colyseus/schema";

export const SIDE = 1024;

const body = () => ({
	x: t.quantized({ min: 0, max: SIDE, bits: 16 }),
	y: t.quantized({ min: 0, max: SIDE, bits: 16 }),
	angle: t.angle({ bits: 16 }),
});

export const Drifter = schema(body(), "Drifter");
export const Walker = schema({ ...body(), steps: t.uint16() }, "Walker");
export const Stick = schema({ heading: t.angle({ bits: 16 }) }, "Stick");

export const Plaza = schema({ walkers: t.map(Walker) }, "Plaza");
export const Swarm = schema({ drifters: t.map(Drifter) }, "Swarm");
