// Loads the view that the address names, again and again.

import { ApiError, explain, get, session } from "./api.js";
import { Route } from "./route.js";
import { focusContent, type Screen, shell, signIn } from "./shell.js";
import type { Summary } from "./types.js";
import { type Child, patch } from "./ui/dom.js";
import { setLobbyTime } from "./ui/format.js";
import { empty, heading } from "./ui/parts.js";
import { views } from "./views/index.js";

const refreshMs = 2000;

let timer: ReturnType<typeof setTimeout> | undefined;
/** Counts loads, so that a slow answer cannot replace a later one. */
let loads = 0;
let shown: (Screen & { address: string }) | undefined;

function draw(content: Child): void {
	const app = document.getElementById("app");
	if (app) patch(app, content);
}

/** Takes the token out of the link that `serve` prints, and out of the address bar and the tab's history. */
function takeToken(): void {
	const token = new URLSearchParams(location.hash.slice(1)).get("token");
	if (token === null) return;
	session.begin(token);
	history.replaceState(null, "", location.pathname);
}

function askForToken(complaint: string): void {
	shown = undefined;
	session.end();
	document.querySelector("dialog")?.close();
	draw(signIn(complaint));
	document.querySelector("input")?.focus();
}

async function load(): Promise<void> {
	const turn = ++loads;
	clearTimeout(timer);
	takeToken();
	if (!session.token()) return askForToken("");

	const address = location.hash;
	const route = new Route(address);
	const view = views.find((candidate) => candidate.path === route.path[0]) ?? views[0];
	const screen: Screen = { view, page: route.path.join("/"), content: undefined };
	let again = true;
	try {
		screen.summary = await get<Summary>("summary");
		setLobbyTime(screen.summary.now);
		screen.content = await view.render(route, screen.summary);
		screen.loadedAt = Date.now();
	} catch (error) {
		if (!(error instanceof ApiError)) reportError(error);
		if (error instanceof ApiError && error.status === 401)
			return turn === loads ? askForToken("The lobby does not accept that token.") : undefined;
		if (error instanceof ApiError && error.outage) {
			screen.outage = explain(error);
			screen.content = empty("Nothing can be shown until the lobby answers.");
		} else {
			again = false;
			screen.content = [
				heading(error instanceof ApiError && error.status === 404 ? "Not found" : "This cannot be shown"),
				empty(explain(error)),
			];
		}
	}
	if (turn !== loads) return;
	show(screen, address);
	if (again && !document.hidden) timer = setTimeout(reload, refreshMs);
}

function show(screen: Screen, address: string): void {
	const before = shown;
	// What was last loaded is still worth reading.
	if (screen.outage && before?.address === address) screen.loadedAt = before.loadedAt;
	shown = { ...screen, address };
	document.title = `${screen.view.title} · Skirmish console`;
	draw(shell(screen));
	if (before && before.page !== screen.page) {
		scrollTo(0, 0);
		focusContent();
	}
}

function reload(): void {
	load().catch(reportError);
}

addEventListener("hashchange", reload);
addEventListener("refresh", reload);
document.addEventListener("visibilitychange", () => !document.hidden && session.token() && reload());
addEventListener("keydown", (event) => {
	if (event.key !== "/" || event.ctrlKey || event.metaKey || (event.target as Element).matches("input, textarea, select")) return;
	event.preventDefault();
	document.getElementById("search")?.focus();
});
reload();
