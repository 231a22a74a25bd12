import { type Client, hasCode, type OnReadyCheck, type Room, type Status, type Ticket } from "@skirmish/sdk";
import { button, clock, el, setText } from "./dom.js";
import type { Layout } from "./stage.js";

const headings: Record<string, string> = { allocating: "Preparing the room", matched: "Waiting for everyone" };

const setbacks: Record<string, string> = {
	rolled_back: "No server had room. You kept your place.",
	others_not_ready: "Somebody did not accept. You kept your place.",
	others_absent: "Somebody never joined. You kept your place.",
};

/** Shows the search until it gives a room, or is cancelled. `queuedAt` is for a ticket that waits already. */
export async function showSearch(layout: Layout, client: Client, ticket: Ticket, queuedAt?: Date): Promise<Room | undefined> {
	const sinceMs = Math.min(Date.now(), queuedAt?.getTime() ?? Infinity);
	const waitedSoFar = (): string => clock((Date.now() - sinceMs) / 1000);
	const heading = el("h2", { role: "status" }, "Finding a match");
	const waited = el("p", { className: "figure" }, waitedSoFar());
	const range = el("p", { className: "quiet" }, "Joining the queue");
	const band = el("i");
	const setback = el("p", { className: "quiet" });
	const cancel = new AbortController();
	const parts = [el("div", { className: "radar" }), heading, waited, el("div", { className: "window" }, band), range, setback];
	const accept = el("button", { className: "primary", hidden: true }, "Accept");
	layout.panel(
		"search",
		...parts,
		accept,
		button("Cancel", () => cancel.abort()),
	);

	// Cancelling declines.
	const onReadyCheck: OnReadyCheck = (_, over) =>
		new Promise<boolean>((resolve) => {
			accept.hidden = false;
			accept.focus();
			accept.onclick = () => resolve(true);
			over.addEventListener("abort", () => resolve(false));
		}).finally(() => (accept.hidden = true));

	let firstWindow = 0;
	const onStatus = ({ state, cause, window, outdated, readyCheck }: Status): void => {
		setText(
			heading,
			readyCheck ? `Match found: ${readyCheck.ready} of ${readyCheck.players} ready` : (headings[state] ?? "Finding a match"),
		);
		setText(setback, outdated ? "The game has been updated. Reload this page to play." : (setbacks[cause] ?? ""));
		if (window === undefined) return;
		firstWindow ||= window || 1;
		setText(range, `Opponents within ±${Math.round(window)} of your rating`);
		band.style.width = `${(100 * window) / (window + 2 * firstWindow)}%`;
	};
	const ticker = setInterval(() => setText(waited, waitedSoFar()), 200);
	try {
		return await client.play(ticket, { signal: cancel.signal, onStatus, onReadyCheck });
	} catch (error) {
		if (cancel.signal.aborted || hasCode(error, "cancelled")) return undefined;
		throw error;
	} finally {
		clearInterval(ticker);
	}
}
