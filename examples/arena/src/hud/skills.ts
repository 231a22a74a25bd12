import { el, setText } from "@skirmish/sdk/shell";
import { iconElement } from "../art/icons.js";
import { length, scale, type Vec, vec } from "../geo.js";
import type { Pilot } from "../pilot.js";
import { field, leap, type Slot, shot } from "../types.js";
import type { Viewpoint } from "../viewpoint.js";
import { Meter } from "./meter.js";

const fullEnergy = 100;
/** How far a thumb moves from a button for a skill's full range, and how far before it aims at all, in CSS pixels. */
const dragReach = 70;
const dragDeadZone = 14;

const keyNames = { [shot]: "Click", [field]: "Q", [leap]: "E" };

/** Adds the hero's health, energy and skills. It returns what updates them. */
export function addSkills(hud: HTMLElement, view: Viewpoint, pilot: Pilot): () => void {
	const [health, energy] = [new Meter("Health", "health"), new Meter("Energy", "energy")];
	const buttons = [shot, field, leap].map((slot) => skillButton(slot, view, pilot));
	const rally = actionButton("R", iconElement("rally"));
	rally.ariaLabel = rally.title = "Call the team";
	rally.onclick = () => pilot.rally();
	const row = el("div", { className: "skills" }, ...buttons.map(({ button }) => button), rally);
	hud.append(el("div", { className: "dock" }, el("div", { className: "vitals" }, health.element, energy.element), row));
	return () => {
		const { hero } = view;
		if (!hero) return;
		health.set(hero.Health, hero.MaxHealth);
		energy.set(hero.Energy, fullEnergy);
		for (const { update } of buttons) update();
	};
}

/** It never takes the focus, which would take the keys from the game. */
function actionButton(key: string, ...content: Node[]): HTMLButtonElement {
	return el("button", { type: "button", tabIndex: -1, onmousedown: (event) => event.preventDefault() }, ...content, el("kbd", {}, key));
}

/** A tap picks the target, and a drag aims. */
function skillButton(slot: Slot, view: Viewpoint, pilot: Pilot): { button: HTMLElement; update(): void } {
	const seconds = el("b");
	const button = actionButton(keyNames[slot], seconds);
	let start: Vec | undefined;
	const tiltOf = ({ clientX, clientY }: PointerEvent): Vec => {
		const drag = start ? vec(clientX - start.X, clientY - start.Y) : vec(0, 0);
		return scale(drag, length(drag) < dragDeadZone ? 0 : 1 / dragReach);
	};
	button.onpointerdown = (event) => {
		button.setPointerCapture(event.pointerId);
		start = vec(event.clientX, event.clientY);
		pilot.aiming = { slot, tilt: tiltOf(event) };
	};
	button.onpointermove = (event) => {
		if (start) pilot.aiming = { slot, tilt: tiltOf(event) };
	};
	button.onpointerup = (event) => start && pilot.cast(slot, tiltOf(event));
	button.onlostpointercapture = () => {
		start = pilot.aiming = undefined;
	};

	const update = (): void => {
		const [skill, wait] = [pilot.skill(slot), pilot.wait(slot)];
		if (!skill) return;
		if (button.ariaLabel !== skill.Name) {
			button.querySelector(".icon")?.remove();
			button.prepend(iconElement(skill.Name));
			[button.ariaLabel, button.title] = [skill.Name, `${skill.Name}: ${skill.Cost} energy, every ${skill.Cooldown} s`];
		}
		button.style.setProperty("--wait", (wait / skill.Cooldown).toFixed(2));
		button.classList.toggle("spent", wait > 0 && slot !== shot);
		button.classList.toggle("dear", (view.hero?.Energy ?? 0) < skill.Cost);
		setText(seconds, wait > 0 && slot !== shot ? `${Math.ceil(wait)}` : "");
	};
	return { button, update };
}
