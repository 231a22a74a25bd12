// A player's transitions, latest first.

import type { Route } from "../route.js";
import type { Transition } from "../types.js";
import { type Child, h } from "../ui/dom.js";
import { date, words } from "../ui/format.js";
import { badge, empty, queueLink, roomLink } from "../ui/parts.js";
import { pager } from "../ui/table.js";

const pageLength = 10;

const causes: Record<string, string> = {
	registered: "Logged in for the first time",
	enqueued: "Joined the queue",
	cancelled: "Cancelled the ticket",
	expired: "Stopped polling, so the ticket ended",
	queue_removed: "The queue was removed",
	reserved: "A room was formed",
	backfill: "A leaver's seat in a running match was reserved",
	seat_withdrawn: "The running match ended, or no longer wanted a player",
	activated: "The room became ready",
	rolled_back: "No node took the room",
	finished: "The match finished",
	left: "Gave up the match",
	no_show: "Never joined the room",
	others_absent: "Another player never joined",
	void: "The node voided the match",
	node_lost: "The room's node was lost",
	room_absent: "The node no longer had the room",
	handed_over: "The room's node was shut down",
	resumed: "The match went on at another node",
	resume_limit: "The match was interrupted too often",
	resume_no_node: "No node took the match over in time",
	checkpoint_damaged: "What was saved of the match could not be restored",
	operator_void: "An operator voided the room",
	ready_check: "A room was formed, and its players were asked to accept",
	declined: "Declined the room",
	not_ready: "Did not accept the room in time",
	others_not_ready: "Another player did not accept the room",
	party_changed: "The party gained or lost a member",
	party_withdrawn: "Another member of the party dropped out",
	rules_changed: "The queue's new rules cannot match the ticket",
	private_joined: "Entered a private room",
	private_started: "The private room's host started a match",
	private_left: "Left the private room",
	private_kicked: "Was kicked from the private room",
	private_expired: "The private room went unused, and closed",
	private_closed: "An operator closed the private room",
	banned: "Banned, so the ticket ended",
};

export function timeline(route: Route, history: Transition[]): Child {
	const skipped = Number(route.query.getAll("timeline").at(-1)) || 0;
	const items = [...history]
		.reverse()
		.slice(skipped, skipped + pageLength)
		.map(({ at, state, cause, queue, room_id }) =>
			h(
				"li",
				{ key: `${at} ${cause}` },
				badge(state),
				h(
					"div",
					{},
					h("p", {}, causes[cause] ?? words(cause)),
					h(
						"small",
						{},
						h("time", { datetime: at, title: at }, date(at)),
						queue && [" · ", queueLink(queue)],
						room_id && [" · room ", roomLink(room_id)],
					),
				),
			),
		);
	const next = skipped + pageLength < history.length ? `${skipped + pageLength}` : undefined;
	return [items.length > 0 ? h("ol", { class: "timeline" }, items) : empty("Nothing is on record."), pager(route, "timeline", next)];
}
