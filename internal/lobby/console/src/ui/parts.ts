// What the views are made of.

import { href } from "../route.js";
import { type Child, h, svg } from "./dom.js";
import { date, duration, rating, secondsSince, words } from "./format.js";

export type Tone = "good" | "busy" | "warn" | "bad" | "plain";

const tones: Record<string, Tone> = {
	accepting: "good",
	active: "good",
	matched: "good",
	finished: "busy",
	queued: "busy",
	allocating: "warn",
	reserved: "warn",
	cancelling: "warn",
	full: "warn",
	refusing: "warn",
	draining: "warn",
	unconfirmed: "bad",
	unreachable: "bad",
	lost: "bad",
	banned: "bad",
};

export function badge(code: string, tone: Tone = tones[code] ?? "plain"): Child {
	return h("span", { class: `badge ${tone}` }, words(code));
}

export function heading(title: Child, subtitle?: Child, ...actions: Child[]): Child {
	const text = h("div", {}, h("h1", {}, title), subtitle && h("p", { class: "muted" }, subtitle));
	return h("header", { class: "heading" }, text, h("div", { class: "actions" }, actions));
}

export function panel(title: string, body: Child, ...actions: Child[]): Child {
	const header = h("header", {}, h("h2", {}, title), h("div", { class: "actions" }, actions));
	return h("section", { class: "panel", key: title, "aria-label": title }, header, body);
}

/** Sets panels side by side where there is room. */
export function columns(...panels: Child[]): Child {
	return h("div", { class: "columns" }, panels);
}

export function button(label: string, onclick: () => void, kind: "plain" | "primary" | "danger" = "plain"): Child {
	return h("button", { type: "button", class: kind, onclick }, label);
}

export function empty(text: string): Child {
	return h("p", { class: "empty" }, text);
}

export function notice(tone: Tone, ...text: Child[]): Child {
	return h("p", { class: `notice ${tone}` }, text);
}

export function muted(...text: Child[]): Child {
	return h("span", { class: "muted" }, text);
}

export const none = (): Child => muted("–");

/** Text that a person wrote, isolated so that its direction cannot reorder what is around it. */
export function userText(text: string | undefined): Child {
	return text ? h("bdi", {}, text) : none();
}

/** A studio's own JSON. */
export function json(value: unknown): Child {
	return value === undefined || value === null ? none() : h("code", {}, userText(JSON.stringify(value)));
}

export function ratingChange(by: number | undefined): Child {
	return by === undefined ? none() : h("span", { class: by < 0 ? "loss" : "gain" }, `${by < 0 ? "−" : "+"}${rating(Math.abs(by))}`);
}

export function ago(time: string): Child {
	const seconds = secondsSince(time);
	return h("time", { datetime: time, title: date(time) }, seconds < 1 ? "just now" : `${duration(Math.floor(seconds))} ago`);
}

export function facts(pairs: Record<string, Child>): Child {
	const known = Object.entries(pairs).filter(([, value]) => value !== undefined && value !== false);
	return h(
		"dl",
		{ class: "facts" },
		known.map(([name, value]) => h("div", { key: name }, h("dt", {}, name), h("dd", {}, value))),
	);
}

export function meter(share: number, tone: Tone, label: string): Child {
	const bar = svg(
		"svg",
		{ class: tone, "aria-hidden": "true" },
		svg("rect", { width: `${100 * Math.min(Math.max(share, 0), 1)}%`, height: "100%" }),
	);
	return h("span", { class: "meter" }, bar, label);
}

export interface Choice {
	label: string;
	href: string;
	current: boolean;
}

export function choices(name: string, options: Choice[]): Child {
	const links = options.map((option) => h("a", { href: option.href, "aria-current": option.current && "true" }, option.label));
	return h("nav", { class: "choices", "aria-label": name }, links);
}

const shortId = (id: string): Child => h("code", {}, `…${id.slice(-8)}`);

export function playerLink(player: { player_id: string; name?: string }): Child {
	return h(
		"a",
		{ href: href(["players", player.player_id]), title: player.player_id },
		player.name ? userText(player.name) : shortId(player.player_id),
	);
}

export function roomLink(id: string): Child {
	return h("a", { href: href(["rooms", id]), title: id }, shortId(id));
}

export function queueLink(name: string): Child {
	return h("a", { href: href(["queues", name]) }, name);
}
