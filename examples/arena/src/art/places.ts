// What lies on the ground and changes: shrines, zones and loot.

import { add, ahead, fullTurn, vec } from "../geo.js";
import type { Loot, Shrine, Zone } from "../types.js";
import { drawEmblem, iconOf } from "./icons.js";
import { type Context, dashedRing, disc, faded, glow, gold, noise, oval, type Paint, placed, ring, shape } from "./pen.js";

/** `leaning` is the paint of the team that is taking it. */
export function drawShrine(c: Context, { Area, Lean, Contested }: Shrine, holder: Paint, leaning: Paint, seconds: number): void {
	const { Pos, Radius } = Area;
	glow(c, Pos, Radius * 1.25, holder.body, 0.4);
	ring(c, Pos, Radius, 0.2, "#0b1a16aa");
	if (Lean !== 0) ring(c, Pos, Radius, 0.16, leaning.body, Math.abs(Lean));
	dashedRing(c, Pos, Radius - 0.35, 0.06, Contested ? gold : `${holder.bright}55`, seconds * (Contested ? 2 : 0.3));
	oval(c, add(Pos, vec(0, 0.15)), 0.4, 0.2, "#04100c66");
	const crystal = add(Pos, vec(0, 0.1 * Math.sin(2 * seconds) - 0.75));
	glow(c, crystal, 1.5, holder.body, 0.7);
	placed(c, crystal, 0, 0.01, () => {
		shape(c, "M0-85L42-10 0 62-42-10z", holder.dark, 8);
		shape(c, "M0-85L14 4 0 62-42-10z", holder.body);
		shape(c, "M0-85L14 4-42-10z", holder.bright);
	});
}

export function drawZone(c: Context, { Pos, Radius, Skill, EndsAt }: Zone, paint: Paint, seconds: number): void {
	const icon = iconOf(Skill);
	faded(c, (EndsAt - seconds) * 3, () => {
		disc(c, Pos, Radius, `${icon.colour}2b`);
		glow(c, Pos, Radius * 1.2, icon.colour, 0.45);
		ring(c, Pos, Radius, 0.09, paint.body);
		dashedRing(c, Pos, Radius - 0.2, 0.06, `${icon.colour}aa`, seconds);
		for (let i = 0; i < 14; i++) {
			const age = (seconds * (Skill === "fire" ? 1.5 : 0.6) + noise(i)) % 1;
			const at = add(ahead(Pos, i * 2.4, (Radius - 0.5) * Math.sqrt((i + 0.5) / 14)), vec(0, 0.2 - 0.5 * age));
			placed(c, at, 0, (0.35 + 0.4 * noise(i + 0.5)) * Math.sin((age * fullTurn) / 2), () => drawMote(c, Skill, icon.colour));
		}
	});
}

function drawMote(c: Context, skill: string, colour: string): void {
	if (skill === "fire") {
		shape(c, "M0-.9C.2-.4 .5-.2 .5 .15a.5 .5 0 0 1-1 0C-.5-.2-.1-.4 0-.9z", colour);
		shape(c, "M0-.25C.1 0 .25 .1 .25 .3a.25 .25 0 0 1-.5 0C-.25 .1-.1 0 0-.25z", "#ffe98a");
	} else {
		shape(c, skill === "frost" ? "M0-.45V.45M-.4-.22L.4 .22M-.4 .22L.4-.22" : "M0-.3V.3M-.3 0H.3", undefined, 0.14, colour);
	}
}

export function drawLoot(c: Context, { Pos, Kind, EndsAt }: Loot, seconds: number): void {
	const icon = iconOf(Kind);
	faded(c, EndsAt - seconds > 3 ? 1 : 0.6 + 0.4 * Math.sin(12 * seconds), () => {
		glow(c, Pos, 1.3, icon.colour, 0.6);
		placed(c, add(Pos, vec(0, 0.1 * Math.sin(4 * seconds) - 0.1)), 0, 0.8, () => drawEmblem(c, icon));
	});
}
