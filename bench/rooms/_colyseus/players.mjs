// players.mjs URL COUNT: the crowd of ../players.go.
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";
import { answer } from "./answer.mjs";

const TICK_MS = 50;
const TURN = 0.05;
const [url, count] = process.argv.slice(2);

function play(room, number) {
	const input = room.input();
	let updates = 0;
	room.onStateChange(() => updates++);
	// setInterval would drift, and send fewer than 20 a second.
	let due = Math.ceil(performance.now() / TICK_MS) * TICK_MS + (number % TICK_MS);
	let heading = number;
	const steer = () => {
		heading += TURN;
		input.data.heading = heading;
		input.send();
		due += TICK_MS;
		setTimeout(steer, Math.max(due - performance.now(), 0));
	};
	setTimeout(steer, due - performance.now());
	return () => ({ inputs: room.state.walkers.get(room.sessionId).steps, updates, sees: room.state.walkers.size });
}

// One at a time, so that every room is filled.
const rooms = [];
while (rooms.length < Number(count)) rooms.push(await new Client(url).joinOrCreate("plaza"));
while (!rooms.every((room) => room.state?.walkers?.has(room.sessionId))) await sleep(TICK_MS);
const players = rooms.map(play);
await answer(() => players.map((tally) => tally()));
