import { path, send } from "../api.js";
import type { View } from "../route.js";
import type { BattleNode } from "../types.js";
import { ask, reasonField } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import { count, duration, number } from "../ui/format.js";
import { ago, badge, button, heading, meter, muted, none, panel } from "../ui/parts.js";
import { loadPage, pagedTable } from "../ui/table.js";

export const nodes: View = {
	path: "nodes",
	title: "Nodes",
	async render(route) {
		const list = pagedTable(await loadPage<BattleNode>(route, "nodes", "nodes"), {
			key: (node) => node.id,
			empty: "No node has sent a heartbeat. Start one with skirmish node.",
			columns: [
				{
					title: "Node",
					cell: (node) => [
						h("strong", {}, node.id),
						node.region && [" ", badge(node.region)],
						muted(` start ${number(node.starts)}`),
						h("br"),
						muted(node.url || "its address was taken"),
					],
				},
				{ title: "State", cell: (node) => [badge(node.state), " ", node.unanswered > 0 && badge(`${node.unanswered} unconfirmed`, "bad")] },
				{ title: "Load", cell: load },
				{ title: "Lease", cell: (node) => [node.state !== "stopped" && lease(node), muted("heard ", ago(node.heard_at))] },
				{ title: "Games", cell: (node) => node.games?.map((game) => h("div", {}, describeGame(game))) ?? none() },
				{ title: "Action", cell: (node) => (canDrain(node) ? button("Drain", () => askToDrain(node)) : none()) },
			],
		});
		return [
			heading("Nodes", "A node that is silent for a whole lease is lost: its matches resume elsewhere, or are void."),
			panel("Battle nodes", list),
		];
	},
};

function describeGame({ name, logic_versions, bots }: NonNullable<BattleNode["games"]>[number]): string {
	return [name, logic_versions?.map((version) => `v${version}`).join("/"), bots && "(bots)"].filter(Boolean).join("\u00a0");
}

const canDrain = ({ state }: BattleNode): boolean => state !== "draining" && state !== "stopped" && state !== "lost";

function askToDrain({ id, rooms }: BattleNode): void {
	const exit = rooms > 0 ? `, finishes its ${count(rooms, "room")} and exits` : " and exits at once, since it has none";
	ask({
		title: `Drain ${id}?`,
		text: `The node takes no new rooms${exit}. Under skirmish serve, the lobby exits with it. Only starting it again undoes this.`,
		fields: reasonField(),
		confirm: "Drain node",
		danger: true,
		async run(field) {
			await send("POST", path`nodes/${id}/drain`, { reason: field("reason") });
			return `${id} is draining.`;
		},
	});
}

function load({ active_rooms, max_rooms }: BattleNode): Child {
	if (max_rooms <= 0) return none();
	const share = active_rooms / max_rooms;
	return meter(share, share < 0.8 ? "busy" : "warn", `${number(active_rooms)} of ${number(max_rooms)} rooms`);
}

function lease({ lease_ms, lease_left_ms }: BattleNode): Child {
	const share = lease_left_ms / lease_ms;
	return meter(share, share > 0.5 ? "good" : "bad", share > 0 ? `${duration(lease_left_ms / 1000)} left` : "run out");
}
