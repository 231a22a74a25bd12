import type { Replay } from "@skirmish/sdk";
import { button, clock, el, setText } from "./dom.js";
import type { ReplayPresenter } from "./game.js";
import type { Layout } from "./stage.js";

const speeds = [0.25, 0.5, 1, 2, 4, 8];

/** Plays a replay with pause, speed and seek, until the viewer is closed. */
export function showReplay(layout: Layout, presenter: ReplayPresenter, replay: Replay, file: Uint8Array): Promise<void> {
	const [length, rate] = [replay.length, replay.match.frameRate];
	let position = 0;
	let paused = false;
	let sought = true;
	const seekTo = (frame: number): void => {
		[position, sought] = [frame, true];
	};
	const toggle = button("Pause", () => {
		paused = !paused && position < length;
		if (position >= length) seekTo(0);
		else if (paused) position = Math.ceil(position); // where the slider can show it, so that any move of that seeks
	});
	const seek = el("input", { type: "range", min: "0", max: `${length}`, ariaLabel: "Position", oninput: () => seekTo(seek.valueAsNumber) });
	const speed = el("select", { ariaLabel: "Speed" }, ...speeds.map((n) => el("option", { value: `${n}`, selected: n === 1 }, `${n}×`)));
	const time = el("time", { className: "quiet" });
	layout.transport.append(toggle, seek, time, speed);
	toggle.focus();

	layout.run((elapsedMs) => {
		// A tab that was hidden takes up where it was.
		const playedMs = paused || document.hidden ? 0 : Math.min(elapsedMs, 250) * Number(speed.value);
		if (!sought) position = Math.min(length, position + (playedMs * rate) / 1000);
		presenter.frame(position, sought ? undefined : playedMs);
		sought = false;
		seek.valueAsNumber = Math.floor(position);
		setText(toggle, position >= length ? "Again" : paused ? "Play" : "Pause");
		setText(time, `${clock(position / rate)} / ${clock(length / rate)}`);
	});

	const href = URL.createObjectURL(new Blob([file.slice()]));
	const save = button("Save", () => el("a", { href, download: `${replay.match.game}-${replay.roomId}.replay` }).click());
	return new Promise<void>((resolve) =>
		layout.tools.append(el("span", { className: "quiet" }, "Replay"), save, button("Close", resolve)),
	).finally(() => URL.revokeObjectURL(href));
}
