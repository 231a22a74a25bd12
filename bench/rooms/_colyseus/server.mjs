// The game of ../plaza on Colyseus, in the shape of https://docs.colyseus.io/netcode/server-input.
import { defineRoom, defineServer, Room } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Plaza, SIDE, Stick, Walker } from "./schema.mjs";

const RATE = 20;
const STRIDE = 0.25;

class PlazaRoom extends Room {
	maxClients = 10;
	state = new Plaza();
	inputs = this.defineInput(Stick);

	onCreate() {
		this.setFixedTimestep(() => this.step(), RATE); // patches go at that rate by default
	}

	step() {
		for (const [id, walker] of this.state.walkers) {
			for (const { heading } of this.inputs.get(id)) {
				walker.x += STRIDE * Math.cos(heading);
				walker.y += STRIDE * Math.sin(heading);
				walker.angle = heading;
				walker.steps++;
			}
		}
	}

	onJoin(client) {
		this.state.walkers.set(client.sessionId, new Walker({ x: SIDE / 2, y: SIDE / 2, angle: 0, steps: 0 }));
	}

	onLeave(client) {
		this.state.walkers.delete(client.sessionId);
	}
}

class DuelRoom extends PlazaRoom {
	maxClients = 2;

	onLeave() {
		if (this.clients.length > 0) void this.disconnect(); // the match is over for the other too
	}
}

const transport = new WebSocketTransport();
const server = defineServer({ greet: false, transport, rooms: { plaza: defineRoom(PlazaRoom), duel: defineRoom(DuelRoom) } });
await server.listen(0, "127.0.0.1");
console.log(JSON.stringify(`http://127.0.0.1:${transport.server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
