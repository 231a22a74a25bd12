// matches.mjs URL COUNT: the duellists of ../matches.go.
import { Client } from "@colyseus/sdk";
import { answer } from "./answer.mjs";

const [url, count] = process.argv.slice(2);
let seatsLeft = 0;

// Whoever came first leaves on seeing the other, who then leaves too.
async function duel(client) {
	const room = await client.joinOrCreate("duel");
	await new Promise((resolve) => {
		let second;
		room.onStateChange(({ walkers }) => {
			second ??= walkers.keys().next().value !== room.sessionId;
			if (walkers.size === (second ? 1 : 2)) resolve();
		});
	});
	await room.leave();
}

async function play() {
	for (const client = new Client(url); ; seatsLeft++) await duel(client);
}

for (let i = 0; i < Number(count); i++) void play(); // a failure ends the process
await answer(() => seatsLeft);
