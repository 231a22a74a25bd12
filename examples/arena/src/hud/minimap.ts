import { el } from "@skirmish/sdk/shell";
import { contextOf, disc, gold, ink, ring } from "../art/pen.js";
import type { Camera } from "../camera.js";
import { type Vec, vec } from "../geo.js";
import type { Viewpoint } from "../viewpoint.js";

const pixelsPerMetre = 6;
const callMs = 3000;

/** Adds the whole map in small: the team, the enemies in sight, and calls for help. It returns what draws it. */
export function addMinimap(hud: HTMLElement, view: Viewpoint, camera: Camera, onPick?: (spot: Vec) => void): () => void {
	const { scene } = view;
	const canvas = hud.appendChild(el("canvas", { className: "minimap", role: "img", ariaLabel: "Map", width: 0, height: 0 }));
	const c = contextOf(canvas);
	canvas.onpointerdown = ({ offsetX, offsetY }) => {
		const metresPerPixel = canvas.width / pixelsPerMetre / canvas.clientWidth;
		onPick?.(vec(offsetX * metresPerPixel, offsetY * metresPerPixel));
	};
	let call: { at: Vec; atMs: number } | undefined;
	scene.onEvent("Rallied", ({ Target }) => {
		call = { at: Target, atMs: scene.timeMs };
	});
	const dot = (at: Vec, radius: number, colour: string): void => {
		disc(c, at, radius + 0.4, ink);
		disc(c, at, radius, colour);
	};

	return () => {
		const { ground, hero: followed } = view;
		if (!ground) return;
		const { Size } = ground;
		if (canvas.width === 0) [canvas.width, canvas.height] = [Size.X * pixelsPerMetre, Size.Y * pixelsPerMetre];
		c.setTransform(pixelsPerMetre, 0, 0, pixelsPerMetre, 0, 0);
		c.fillStyle = "#142a22";
		c.fillRect(0, 0, Size.X, Size.Y);
		if (followed) disc(c, followed.Pos, ground.Sight, "#28503a");
		for (const { Pos, Radius } of ground.Bushes) disc(c, Pos, Radius, "#3f8a4a88");
		for (const { Pos, Radius } of ground.Rocks) disc(c, Pos, Radius, "#8494a077");
		for (const [team, { Pos, Radius }] of ground.Bases.entries()) disc(c, Pos, Radius, `${view.paint(team).dark}aa`);
		for (const { Area, Team, Contested } of scene.all("Shrine").values()) {
			disc(c, Area.Pos, Area.Radius, `${view.paint(Team).body}55`);
			ring(c, Area.Pos, Area.Radius, 0.45, Contested ? gold : view.paint(Team).body);
		}
		for (const { Pos } of scene.all("Monster").values()) dot(Pos, 0.6, view.paint(-1).body);
		for (const { Team, Pos, RespawnAt, Seat } of view.players) {
			if (Team === view.team && RespawnAt === 0 && Seat !== view.follows) dot(Pos, 1, view.paint(Team).body);
		}
		for (const { Pos, Team, State } of scene.all("Hero").values())
			if (Team !== view.team && State !== "dead") dot(Pos, 1, view.paint(Team).body);
		if (followed) dot(followed.Pos, 1.2, gold);
		const ageMs = call ? scene.timeMs - call.atMs : -1;
		if (call && ageMs >= 0 && ageMs < callMs) ring(c, call.at, (ageMs % 750) / 150, 0.5, gold);
		const { centre, reach } = camera;
		[c.lineWidth, c.strokeStyle] = [0.25, "#ffffff55"];
		c.strokeRect(centre.X - reach.X, centre.Y - reach.Y, 2 * reach.X, 2 * reach.Y);
	};
}
