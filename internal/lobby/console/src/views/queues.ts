// The home page: totals, every queue, and the first that is in use in detail.

import { href, type View } from "../route.js";
import type { Queue, Summary } from "../types.js";
import { type Child, h } from "../ui/dom.js";
import { duration, number } from "../ui/format.js";
import { badge, heading, muted, none, notice, panel, queueLink, type Tone } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";
import { queueDetail } from "./queue.js";

export const queues: View = {
	path: "queues",
	title: "Queues",
	async render(route, summary) {
		if (route.path[1]) return [disagreement(summary), await queueDetail(route, route.path[1], "h1")];
		const page = await loadPage<Queue>(route, "queues", "queues");
		const name = (page.rows.find((queue) => queue.waiting > 0 || queue.matched_in) ?? page.rows[0])?.name;
		const list = pagedTable(page, {
			key: (queue) => queue.name,
			current: (queue) => queue.name === name,
			empty: "This lobby has no queue.",
			columns: [
				{ title: "Queue", cell: (queue) => [queueLink(queue.name), " ", queue.nodes === 0 && badge("no_node", "bad")] },
				{ title: "Game", cell: (queue) => [queue.game, " ", muted(shape(queue))] },
				{ title: "Bots", cell: (queue) => (queue.bot_fill_ms ? `after ${duration(queue.bot_fill_ms / 1000)}` : none()) },
				{ title: "Waiting", numeric: true, cell: (queue) => number(queue.waiting) },
				{ title: "Longest wait", numeric: true, cell: (queue) => (queue.waits ? duration(queue.waits.max) : none()) },
				{ title: "Median to match", numeric: true, cell: (queue) => (queue.matched_in ? duration(queue.matched_in.median) : none()) },
				{ title: "Matched a minute", numeric: true, cell: (queue) => number(queue.matched_per_minute) },
			],
		});
		return [
			heading("Queues"),
			disagreement(summary),
			totals(summary),
			panel("All queues", list),
			name && (await queueDetail(route, name, "h2")),
		];
	},
};

function disagreement({ differing_queues }: Summary): Child {
	return (
		differing_queues &&
		notice(
			"warn",
			`Another lobby matches ${differing_queues.join(", ")} with settings that this one lacks. This page shows its own. `,
			h("a", { href: href(["lobbies"]) }, "See the lobbies."),
		)
	);
}

function shape({ teams, team_size }: Queue): string {
	if (teams === 2) return `${team_size}v${team_size}`;
	return team_size === 1 ? `${teams} players` : `${teams} teams of ${team_size}`;
}

function totals({ waiting, rooms, unanswered, nodes, unreachable_nodes, draining_nodes, max_rooms }: Summary): Child {
	const tile = (label: string, value: number, note: string, to: string | undefined, tone: Tone = "plain"): Child =>
		h("a", { class: `tile ${tone}`, href: to }, muted(label), h("strong", {}, number(value)), h("small", {}, note));
	const troubles = [
		unreachable_nodes > 0 && `${number(unreachable_nodes)} unreachable`,
		draining_nodes > 0 && `${number(draining_nodes)} draining`,
	];
	const nodesNote = nodes === 0 ? "none holds a lease" : troubles.filter(Boolean).join(", ") || "all answering";
	return h(
		"div",
		{ class: "tiles" },
		tile("Players waiting", waiting, "in all queues", undefined),
		tile("Active rooms", rooms.active, `of ${number(max_rooms)}`, href(["rooms"], { state: "active" })),
		tile(
			"Finding a node",
			rooms.reserved + rooms.cancelling,
			`${unanswered > 0 ? number(unanswered) : "none"} unconfirmed`,
			href(["rooms"]),
			unanswered > 0 ? "warn" : "plain",
		),
		tile("Nodes", nodes, nodesNote, href(["nodes"]), nodes === 0 || unreachable_nodes > 0 ? "bad" : "plain"),
	);
}
