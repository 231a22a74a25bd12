// The page. The shell adds the menu, the search, chat, the result and the replay viewer.

import { nameOf, runPage } from "/sdk/shell.js";
import { Playback, Session } from "/sdk/skirmish.js";
import { colourOf, disc, penFor, showScores } from "./draw.js";
import { game, size } from "./rules.js";

function play(room, stage) {
	const session = new Session(room, game, { predict: true });
	let sent = "";
	return {
		over: () => session.over,
		frame() {
			const { x, y } = stage.controls.move;
			const turn = Math.abs(x) > Math.abs(y) ? { dx: Math.sign(x), dy: 0 } : { dx: 0, dy: Math.sign(y) };
			const held = Math.abs(x) === Math.abs(y) ? "" : `${turn.dx},${turn.dy}`; // with no key or two, roll on
			if (held && held !== sent && room.seat >= 0) session.send(turn);
			sent = held;
			draw(stage, session.update(), room.seat);
			if (session.desynced) stage.announce("Out of step with the server: do rules.js and main.go agree?");
		},
	};
}

function replay(recorded, stage) {
	const playback = new Playback(recorded, game);
	return { frame: (position) => draw(stage, playback.at(position), -1) };
}

/** Draws the moment that is `fraction` of the way from one frame to the next. */
function draw(stage, { previous, current, fraction }, ownSeat) {
	const { seats, frameRate } = current.match;
	const pen = penFor(stage, size);
	pen.translate(0.5, 0.5); // to the middle of a tile
	for (const [i, tile] of current.tiles.entries()) {
		pen.fillStyle = tile === 0 ? "#182036" : `${colourOf(tile - 1)}80`;
		pen.fillRect((i % size) - 0.46, Math.floor(i / size) - 0.46, 0.92, 0.92);
	}
	disc(pen, current.bombX, current.bombY, 0.9 + Math.sin(current.left - fraction) / 10, "#ffffff30");
	disc(pen, current.bombX, current.bombY, 0.4, "#fff");
	for (const [seat, to] of current.rollers.entries()) {
		const from = previous.rollers[seat];
		const [x, y] = [from.x + (to.x - from.x) * fraction, from.y + (to.y - from.y) * fraction];
		disc(pen, x, y, 0.55, colourOf(to.team), seat === ownSeat ? "You" : nameOf(seats[seat]));
	}
	showScores(stage, current.scores(), current.left / frameRate);
}

await runPage({
	title: "mygame",
	tagline: "Paint more of the floor than your rival. The white bomb splashes for whoever gets there first.",
	ticket: { queue: "mygame" },
	hasBots: true,
	help: { keyboard: [["Turn", "WASD or arrows"]], touch: [["Turn", "Drag on the left"]] },
	play,
	replay,
});
