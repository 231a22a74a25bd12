import { type Replay, type Room, StatePlayback, StateSession } from "@skirmish/sdk";
import { type Presenter, type ReplayPresenter, runPage, type Stage } from "@skirmish/sdk/shell";
import { drawBackdrop } from "./art/backdrop.js";
import { Display } from "./display.js";
import { addHud } from "./hud/index.js";
import { standings } from "./hud/tables.js";
import { loadout, loadoutChoice } from "./loadout.js";
import { Pilot } from "./pilot.js";
import { type Arena, arena } from "./types.js";
import { Viewpoint } from "./viewpoint.js";

function play(room: Room, stage: Stage): Presenter {
	const session = new StateSession<Arena>(room, arena);
	const view = new Viewpoint(session);
	const display = new Display(stage, view);
	const pilot = room.seat >= 0 ? new Pilot(room, session, stage, view, display) : undefined;
	const updateHud = addHud(stage, view, display.camera, pilot);
	session.onSpawn("Player", ({ Seat, Notice }) => Seat === room.seat && Notice && stage.announce(`You have the usual loadout: ${Notice}`));
	return {
		over: () => session.over,
		frame(elapsedMs) {
			display.animator.advance(elapsedMs);
			pilot?.steer();
			session.update();
			display.draw(elapsedMs, pilot?.preview);
			updateHud(false);
		},
	};
}

function replay(recorded: Replay, stage: Stage): ReplayPresenter {
	const playback = new StatePlayback<Arena>(recorded, arena);
	const view = new Viewpoint(playback);
	const display = new Display(stage, view);
	const updateHud = addHud(stage, view, display.camera);
	return {
		frame(position, elapsedMs) {
			if (elapsedMs === undefined) playback.seek(position);
			display.animator.advance(elapsedMs);
			playback.playTo(position);
			display.draw(elapsedMs || undefined); // while paused, the camera jumps to whoever is picked
			updateHud(elapsedMs === undefined);
		},
	};
}

await runPage({
	title: "Arena",
	tagline: "Five against five. Hold the shrines, fell your rivals, and take gems from monsters.",
	ticket: { queue: "arena" },
	hasBots: true,
	help: {
		keyboard: [
			["Move, aim and shoot", "WASD, mouse and click"],
			["Field and leap", "Q and E"],
			["Call the team, scores, chat", "R, F, Enter"],
		],
		touch: [
			["Move", "Drag on the left"],
			["Aim and shoot", "Drag on the right"],
			["Skills", "Tap, or drag to aim"],
		],
	},
	choices: loadoutChoice,
	ticketData: loadout,
	play,
	replay,
	backdrop: drawBackdrop,
	standings,
});
