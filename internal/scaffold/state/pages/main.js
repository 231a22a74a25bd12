// The page. The shell adds the menu, the search, chat, the result and the replay viewer.

import { nameOf, runPage } from "/sdk/shell.js";
import { StatePlayback, StateSession } from "/sdk/skirmish.js";
import { colourOf, disc, penFor, showScores } from "./draw.js";

function play(room, stage) {
	const session = new StateSession(room, { name: "mygame" });
	// How Tick in main.go moves a puck, so that your puck answers at once. Where they differ, the server wins.
	session.predict("Puck", (p, stick) => {
		[p.VX, p.VY] = [p.VX + stick.X, p.VY + stick.Y];
		[p.X, p.Y] = [p.X + p.VX / 20, p.Y + p.VY / 20].map((at) => Math.min(Math.max(at, -7.5), 7.5));
		[p.VX, p.VY] = [0.88 * p.VX, 0.88 * p.VY];
	});
	let wasFiring = false;
	return {
		over: () => session.over,
		frame() {
			const { move, fire } = stage.controls;
			session.steer({ X: move.x, Y: move.y });
			if (fire && !wasFiring) session.command("Dash").catch((refusal) => stage.announce(refusal.detail));
			wasFiring = fire;
			session.update();
			draw(stage, session, room.match, room.seat);
		},
	};
}

function replay(recorded, stage) {
	const playback = new StatePlayback(recorded);
	return {
		frame(position) {
			playback.playTo(position);
			draw(stage, playback, recorded.match, -1);
		},
	};
}

/** Entities have the names and fields of their Go structs, and glide from tick to tick by themselves. */
function draw(stage, scene, { seats, frameRate }, ownSeat) {
	const pen = penFor(stage, 16);
	pen.fillStyle = "#182036";
	pen.fillRect(0, 0, 16, 16);
	pen.translate(8, 8);
	for (const hill of scene.all("Hill").values()) {
		disc(pen, hill.X, hill.Y, 2, "#ffc53d80");
		const seconds = hill.Scores.map((ticks) => (ticks / frameRate).toFixed(1));
		showScores(stage, seconds, hill.Left / frameRate);
	}
	for (const [id, puck] of scene.all("Puck")) {
		const seat = scene.owner(id);
		const colour = colourOf(seats[seat].team);
		if (seat === ownSeat && puck.Rest === 0) disc(pen, puck.X, puck.Y, 0.7, `${colour}50`); // ready to dash
		disc(pen, puck.X, puck.Y, 0.5, colour, seat === ownSeat ? "You" : nameOf(seats[seat]));
	}
}

await runPage({
	title: "mygame",
	tagline: "Stay on the golden hill for longer than your rival. It moves, and a dash bumps them off.",
	ticket: { queue: "mygame" },
	hasBots: true,
	help: {
		keyboard: [
			["Move", "WASD or arrows"],
			["Dash", "Space"],
		],
		touch: [
			["Move", "Drag on the left"],
			["Dash", "Flick on the right"],
		],
	},
	play,
	replay,
});
