// Parties, roles, regions and ready checks, and why a ticket waits.

import type { Player, Reason, Rules, Ticket } from "../types.js";
import { type Child, h } from "../ui/dom.js";
import { count, date, duration, number, secondsSince } from "../ui/format.js";
import { badge, muted, playerLink, type Tone } from "../ui/parts.js";
import type { Column } from "../ui/table.js";
import { privateFacts } from "./private.js";

const reasons: Record<Reason, [Tone, string]> = {
	too_few_players: ["plain", "Too few players wait at this logic version."],
	party_sizes: ["warn", "The parties that wait do not add up to teams."],
	window: ["warn", "Too few players are near enough in rating."],
	region: ["warn", "Too few of those near in rating are within the allowed ping of one region."],
	role: ["warn", "Those who fit cannot fill the roles."],
	hero: ["warn", "Those who fit would have a hero twice in a team."],
	no_capacity: ["bad", "No node that would do has space."],
	matchable: ["good", "A room exists, and the next pass forms it."],
};

export const whyBadge = (why: Reason | undefined): Child => why && h("span", { title: reasons[why][1] }, badge(why, reasons[why][0]));

/** The columns that a queue's rules add to its tickets. */
export function ticketColumns({ max_party, roles, regions }: Rules): Column<Ticket>[] {
	const columns: (Column<Ticket> | false | undefined)[] = [
		max_party > 1 && { title: "Party", cell: party },
		roles && { title: "Roles", cell: (ticket) => ticket.roles?.join(", ") ?? muted("any") },
		regions && { title: "Pings", cell: pings },
		{ title: "Why", cell: (ticket) => whyBadge(ticket.why) },
	];
	return columns.filter((column) => !!column);
}

function party({ player_id, party }: Ticket): Child {
	if (!party) return muted("alone");
	return party[0] === player_id ? `leads ${party.length}` : ["with ", playerLink({ player_id: party[0] ?? "" })];
}

function pings({ pings = {}, allowed_ping = 0 }: Ticket): Child {
	const measured = Object.entries(pings).map(([region, ms]) => `${region} ${number(ms)}`);
	return [measured.join(", "), muted(` (up to ${number(allowed_ping)} ms)`)];
}

export function ruleFacts(rules: Rules): Record<string, Child> {
	return {
		Parties: rules.max_party > 1 ? `Up to ${rules.max_party} players` : undefined,
		Roles: rules.roles?.map((role) => `${role.count} ${role.name}`).join(", "),
		Heroes: rules.unique_heroes ? "None twice in a team" : undefined,
		Regions: rules.regions?.map((region) => region.name + (region.ping_url ? "" : " (no node to ping)")).join(", "),
		"Ready check": rules.ready_check_ms ? duration(rules.ready_check_ms / 1000) : undefined,
		Backfill: rules.backfill ? "A leaver's seat goes to a waiting player" : undefined,
	};
}

export function playerFacts({ why, party, private_room, cooldown }: Player): Record<string, Child> {
	return {
		Why: why && [whyBadge(why), " ", reasons[why][1]],
		Party: party?.map((player_id, index) => [index > 0 && ", ", playerLink({ player_id }), index === 0 && muted(" leads")]),
		...privateFacts(private_room),
		Cooldown:
			cooldown && secondsSince(cooldown.until) <= 0
				? `Until ${date(cooldown.until)}, after ${count(cooldown.declines, "failed ready check")}`
				: undefined,
	};
}
