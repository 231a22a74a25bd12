import type { Match } from "@skirmish/sdk";
import { clock, el, nameOf, setText } from "@skirmish/sdk/shell";
import { both, maxHealth, second, timeLimit, type World } from "./world.js";

/** Adds the players' names and health and the time left, with the viewer's seat first. It returns what updates them. */
export function addScore(hud: HTMLElement, match: Match, viewer: number): (world: World) => void {
	const time = el("time");
	const sides = both((seat) => {
		const player = match.seats[seat];
		const pips = Array.from({ length: maxHealth }, () => el("i"));
		const health = el(
			"div",
			{ className: "health", role: "meter", ariaLabel: `${nameOf(player)}'s health`, ariaValueMax: `${maxHealth}` },
			...pips,
		);
		const rating = player && !player.bot && el("small", { className: "quiet" }, player.rating.toFixed(0));
		return { pips, health, element: el("div", { className: "side" }, el("p", {}, el("bdi", {}, nameOf(player)), rating), health) };
	});
	const [first, last] = viewer === 1 ? [sides[1], sides[0]] : sides;
	hud.append(el("div", { className: "score" }, first.element, time, last.element));

	return (world) => {
		const secondsLeft = Math.ceil((timeLimit - world.frame) / second);
		setText(time, clock(secondsLeft));
		time.classList.toggle("bad", secondsLeft <= 10);
		for (const seat of [0, 1] as const) {
			const [side, { health }] = [sides[seat], world.tanks[seat]];
			if (side.health.ariaValueNow === `${health}`) continue;
			side.health.ariaValueNow = `${health}`;
			for (const [i, pip] of side.pips.entries()) pip.classList.toggle("lost", i >= health);
		}
	};
}
