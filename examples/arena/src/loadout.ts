// The choice of class and perk, which travels as the ticket's data. The node checks it.

import type { Player } from "@skirmish/sdk";
import { el, setText } from "@skirmish/sdk/shell";
import { drawHero, still } from "./art/figures.js";
import { friend, origin, sprite } from "./art/pen.js";
import { vec } from "./geo.js";

const choices = {
	class: {
		ranger: "Long arrows, a field of fire, and a vault out of trouble.",
		knight: "A short lance, slowing frost, and a slam that stuns.",
		mystic: "Quick sparks, a healing spring, and a blink.",
	},
	perk: {
		ambush: "Shots from a bush do half as much again.",
		thorns: "Whoever hits you takes a fifth of it.",
		vampire: "Your shots heal you by a third of their damage.",
		phoenix: "Now and then a fatal blow heals you instead.",
	},
};

type Group = keyof typeof choices;

/** It lasts as long as the tab, so that a search that is reloaded keeps it. */
function chosen(group: Group): string {
	const [names, kept] = [Object.keys(choices[group]), sessionStorage.getItem(`arena.${group}`)];
	return names.find((name) => name === kept) ?? names[0] ?? "";
}

export function loadout(): Record<Group, string> {
	return { class: chosen("class"), perk: chosen("perk") };
}

export function loadoutChoice({ profile }: Player): HTMLElement {
	const unlocks = (profile as { unlocks?: unknown } | null | undefined)?.unlocks;
	const isLocked = (name: string): boolean => name === "phoenix" && !(Array.isArray(unlocks) && unlocks.includes(name));
	const group = (group: Group): HTMLElement => {
		const about = el("p", { className: "quiet" });
		const options = Object.entries(choices[group]).map(([name, text]) => {
			const onchange = (): void => {
				sessionStorage.setItem(`arena.${group}`, name);
				setText(about, text);
			};
			const input = el("input", { type: "radio", name: group, checked: name === chosen(group), disabled: isLocked(name), onchange });
			if (input.checked) setText(about, text);
			return el("label", { title: isLocked(name) ? `Locked. ${text}` : text }, input, group === "class" && portrait(name), name);
		});
		return el("div", { role: "radiogroup", ariaLabel: group }, el("div", { className: "row" }, ...options), about);
	};
	return el("div", { className: "loadout" }, group("class"), group("perk"));
}

function portrait(kind: string): HTMLElement {
	return sprite(vec(-1.3, -1.4), vec(2.6, 2.5), 60, (c) => drawHero(c, { Pos: origin, Aim: -1.1 }, kind, friend, still));
}
