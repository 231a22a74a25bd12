// One queue: its charts, and who waits in it.

import { get, path } from "../api.js";
import { href, type Route } from "../route.js";
import type { Queue, QueueDetail, Ticket, Version } from "../types.js";
import { histogram, timeChart } from "../ui/chart.js";
import { type Child, h } from "../ui/dom.js";
import { duration, number, rating, secondsSince } from "../ui/format.js";
import { badge, choices, columns, facts, json, notice, panel, playerLink } from "../ui/parts.js";
import { loadPage, pagedTable, type Table, table } from "../ui/table.js";
import { ruleFacts, ticketColumns } from "./matching.js";

const spans = [
	{ label: "5 min", samples: "60" },
	{ label: "15 min", samples: "180" },
	{ label: "1 hour", samples: "720" },
];

const tickets: Table<Ticket> = {
	key: (ticket) => ticket.player_id,
	empty: "Nobody is waiting.",
	columns: [
		{
			title: "Player",
			cell: (ticket) => [playerLink(ticket), " ", ticket.no_bots && badge("no_bots"), " ", ticket.no_backfill && badge("no_backfill")],
		},
		{ title: "Waited", numeric: true, cell: (ticket) => duration(Math.floor(secondsSince(ticket.queued_at))) },
		{ title: "Rating", numeric: true, cell: (ticket) => rating(ticket.rating) },
		{ title: "Window", numeric: true, cell: (ticket) => `±${rating(ticket.window)}` },
		{ title: "Hero", numeric: true, cell: (ticket) => ticket.hero_id },
		{ title: "Version", numeric: true, cell: (ticket) => ticket.logic_version },
	],
};

const versions: Table<Version> = {
	key: (version) => `${version.logic_version}`,
	empty: "Nobody waits, and no node names a version.",
	columns: [
		{ title: "Version", cell: (version) => [version.logic_version, " ", version.nodes === 0 && badge("no_node", "bad")] },
		{ title: "Waiting", numeric: true, cell: (version) => number(version.waiting) },
		{ title: "Nodes", numeric: true, cell: (version) => number(version.nodes) },
	],
};

export async function queueDetail(route: Route, name: string, title: "h1" | "h2"): Promise<Child> {
	const samples = route.query.get("samples") ?? "180";
	const [detail, waiting] = await Promise.all([
		get<QueueDetail>(path`queues/${name}`, { samples }),
		loadPage<Ticket>(route, "tickets", path`queues/${name}/tickets`),
	]);
	const spanChoices = spans.map((span) => ({
		label: span.label,
		href: href(route.path, route.with("samples", span.samples)),
		current: span.samples === samples,
	}));
	return [
		h("div", { class: "heading", key: "queue" }, h(title, {}, `Queue ${name}`), choices("Time span", spanChoices)),
		warning(detail.queue),
		charts(detail),
		panel("Waiting now", pagedTable(waiting, { ...tickets, columns: [...tickets.columns, ...ticketColumns(detail.rules)] })),
		panel("Logic versions", table(detail.versions, versions)),
		panel(
			"Rules",
			facts({
				"Matched by": detail.queue.matcher,
				"Rating system": detail.queue.rating_system,
				...ruleFacts(detail.rules),
				Settings: json(detail.queue.settings),
			}),
		),
	];
}

function warning(queue: Queue): Child {
	if (queue.nodes === 0) return notice("bad", `No node takes rooms of ${queue.game}, so these players wait.`);
	return (
		!!queue.bot_fill_ms &&
		queue.bot_nodes === 0 &&
		notice("warn", `No node can play bots for ${queue.game}, so these players wait for people.`)
	);
}

function charts({ history, ratings, sample_ms }: QueueDetail): Child {
	const times = history.map((sample) => Date.parse(sample.at));
	const every = duration(sample_ms / 1000);
	const empty = history.length === 0 ? `The first sample comes within ${every}.` : "Nobody has queued in this time.";
	const size = timeChart({
		times,
		empty,
		scale: "count",
		format: (value) => number(value),
		series: [
			{ name: "Waiting", colour: 0, shade: "axis", values: history.map((sample) => sample.waiting) },
			{ name: `Matched in ${every}`, colour: 1, values: history.map((sample) => sample.matched) },
		],
	});
	const waits = timeChart({
		times,
		empty,
		scale: "amount",
		format: duration,
		series: [
			{ name: "Median to match", colour: 1, values: history.map((sample) => sample.matched_in?.median) },
			{ name: "90th percentile", colour: 0, values: history.map((sample) => sample.matched_in?.p90) },
			{ name: "Longest waiting", colour: 2, values: history.map((sample) => sample.waits?.max) },
		],
	});
	const levels = timeChart({
		times,
		empty,
		scale: "level",
		format: rating,
		series: [
			{
				name: "Middle 80%",
				colour: 0,
				values: history.map((sample) => sample.ratings?.p90),
				shade: history.map((sample) => sample.ratings?.p10),
			},
			{ name: "Median", colour: 1, values: history.map((sample) => sample.ratings?.median) },
		],
	});
	const spread = histogram({
		edges: [...ratings.slice(0, 1).map((band) => band.from), ...ratings.map((band) => band.to)].map(rating),
		empty: "Nobody has queued since the lobby started.",
		format: (value) => number(value),
		series: [
			{ name: "Lately matched", colour: 0, values: ratings.map((band) => band.matched) },
			{ name: "Waiting", colour: 2, values: ratings.map((band) => band.waiting) },
		],
	});
	return columns(panel("Size", size), panel("Waits", waits), panel("Ratings over time", levels), panel("Rating distribution", spread));
}
