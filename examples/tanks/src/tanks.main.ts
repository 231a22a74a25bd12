import { type Match, Playback, Rand, type Replay, type Room, Session } from "@skirmish/sdk";
import { nameOf, type Presenter, type ReplayPresenter, runPage, type Stage } from "@skirmish/sdk/shell";
import { Display } from "./display.js";
import { Driver } from "./driver.js";
import { addScore } from "./score.js";
import { both, newTank, type Pair, tanks, World } from "./world.js";

function namesOf(match: Match): Pair<string> {
	return both((seat) => nameOf(match.seats[seat]));
}

function play(room: Room, stage: Stage): Presenter {
	const session = new Session(room, tanks, { predict: true });
	const display = new Display(stage, room.seat, namesOf(room.match));
	const driver = new Driver(stage.controls, display);
	const showScore = addScore(stage.hud, room.match, room.seat);
	let [wasBehind, shown] = [false, 0];
	return {
		over: () => session.over,
		frame(elapsedMs) {
			const view = session.update();
			const own = view.current.tanks[room.seat];
			const input = own && !room.pause && driver.next(own.controls, elapsedMs);
			if (input) session.send(input);
			display.draw(view, session.confirmed, wasBehind || view.frame < shown ? undefined : elapsedMs, driver.aim);
			showScore(session.confirmed);
			[wasBehind, shown] = [view.behind > 0, view.frame];
			if (session.desynced) stage.announce("This page is out of step with the match. Reload to repair it.");
		},
	};
}

function replay(recorded: Replay, stage: Stage): ReplayPresenter {
	const playback = new Playback(recorded, tanks);
	const display = new Display(stage, -1, namesOf(recorded.match));
	const showScore = addScore(stage.hud, recorded.match, 0);
	return {
		frame(position, elapsedMs) {
			const view = playback.at(position);
			display.draw(view, view.current, elapsedMs);
			showScore(view.current);
		},
	};
}

function backdrop(stage: Stage): void {
	const world = new World(
		Rand.seeded(0n),
		both((seat) => newTank(seat, seat)),
	);
	new Display(stage, -1, ["", ""]).draw({ previous: world, current: world, fraction: 1, frame: 0, behind: 0 }, world, 0);
}

await runPage({
	title: "Tanks",
	tagline: "A duel among walls. Be the last tank standing, or the healthier one after 90 seconds.",
	ticket: { queue: "tanks" },
	hasBots: true,
	help: {
		keyboard: [
			["Drive", "WASD or arrows"],
			["Aim", "Mouse"],
			["Fire", "Click or Space"],
			["Chat", "Enter"],
		],
		touch: [
			["Drive", "Drag on the left"],
			["Aim and fire", "Drag on the right"],
		],
	},
	play,
	replay,
	backdrop,
	describe(report) {
		const { health } = report as { health: number };
		return health > 0 ? `${health} health left` : "destroyed";
	},
});
