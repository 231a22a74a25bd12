// matches.mjs URL COUNT: the duellists of ../matches.go.
import { Client } from "@colyseus/sdk";
import { answer } from "./answer.mjs";

const [url, count] = process.argv.slice(2);
const played = Array(Number(count)).fill(0);

// Whoever came first leaves on seeing the other, which ends the match.
async function duel(client) {
	const room = await client.joinOrCreate("duel");
	let leaving = false;
	room.onStateChange(({ walkers }) => {
		if (!leaving && walkers.size === 2 && walkers.keys().next().value === room.sessionId) {
			leaving = true;
			void room.leave();
		}
	});
	await new Promise((resolve) => room.onLeave(resolve));
}

async function play(number) {
	for (const client = new Client(url); ; played[number]++) await duel(client);
}

for (const number of played.keys()) void play(number); // a failure ends the process
await answer(() => played);
