// What surrounds every view: the menu, the search box, and the state of the connection.

import { session } from "./api.js";
import { href, refresh, type View } from "./route.js";
import type { Summary } from "./types.js";
import { field } from "./ui/dialog.js";
import { type Child, h, submitted } from "./ui/dom.js";
import { clock, count } from "./ui/format.js";
import { button } from "./ui/parts.js";
import { views } from "./views/index.js";
import { searchForm } from "./views/search.js";

export interface Screen {
	view: View;
	/** Tells one page from another: the address without its parameters. */
	page: string;
	content: Child;
	summary?: Summary;
	/** When the content was loaded. */
	loadedAt?: number;
	/** Why the lobby cannot be read just now. */
	outage?: string;
}

const brand = (): Child => h("div", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "", width: 26, height: 26 }), "Skirmish");

export function focusContent(): void {
	document.querySelector("main")?.focus({ preventScroll: true });
}

export function shell({ view, page, content, summary, loadedAt, outage }: Screen): Child {
	// A create that is merely on its way is no cause for alarm.
	const unconfirmed = summary?.unanswered ?? 0;
	const menu = views.map((item) =>
		h(
			"a",
			{ href: href([item.path]), "aria-current": item === view && "page" },
			item.title,
			item.path === "rooms" &&
				unconfirmed > 0 &&
				h("span", { class: "badge bad", title: count(unconfirmed, "unconfirmed room") }, unconfirmed),
		),
	);
	const signOut = (): void => {
		session.end();
		refresh();
	};
	const age = loadedAt ? `What you see is from ${clock(loadedAt)}.` : "";
	return h(
		"div",
		{ class: "shell", key: "shell" },
		h("button", { type: "button", class: "skip", onclick: focusContent }, "Skip to content"),
		h("aside", {}, brand(), h("nav", { "aria-label": "Views" }, menu)),
		h(
			"header",
			{ class: "topbar" },
			searchForm("search", "Player or room id"),
			h("span", { class: `pulse ${outage ? "bad" : "good"}` }, outage ? "Lobby down" : "Live"),
			button("Sign out", signOut),
		),
		h(
			"main",
			{ tabindex: -1 },
			h("div", { role: "alert", key: "outage" }, outage && h("p", { class: "notice bad" }, `${outage} ${age} The console keeps trying.`)),
			h("div", { class: outage ? "view stale" : "view", key: page, "data-frozen": !!outage && !!loadedAt }, content),
		),
	);
}

export function signIn(complaint: string): Child {
	const enter = submitted((value) => {
		session.begin(value("token"));
		refresh();
	});
	return h(
		"main",
		{ class: "sign-in", key: "sign-in" },
		h(
			"form",
			{ class: "panel", onsubmit: enter },
			brand(),
			h("h1", {}, "Operator console"),
			field("Admin token", {
				name: "token",
				type: "password",
				required: true,
				autofocus: true,
				pattern: "[ -~]+",
				autocomplete: "current-password",
			}),
			h(
				"p",
				{ class: "muted" },
				"It is in ",
				h("code", {}, "SKIRMISH_ADMIN_TOKEN"),
				", or in the file ",
				h("code", {}, "admin-token"),
				" of the data folder.",
			),
			h("p", { class: "failure", role: "alert" }, complaint),
			h("button", { class: "primary" }, "Sign in"),
		),
	);
}
