/** Players who queue together and play on one team. */
export interface Party {
	/** Lets anyone join. It changes when a member is kicked. */
	code: string;
	/** In the order of joining. The first is the leader. */
	members: PartyMember[];
	/** Whether this player is the leader. */
	leading: boolean;
}

/** What the members of a party see of each other. `heroId` and `roles` are set once they have chosen. */
export interface PartyMember {
	playerId: string;
	name?: string;
	heroId?: number;
	roles?: string[];
}

export interface PartyReply {
	code: string;
	members: { player_id: string; name?: string; hero_id?: number; roles?: string[] }[];
}

export function toMember({ player_id, hero_id, ...rest }: PartyReply["members"][number]): PartyMember {
	return { playerId: player_id, ...rest, ...(hero_id && { heroId: hero_id }) };
}

export function toParty({ code, members }: PartyReply, playerId: string | undefined): Party {
	return {
		code,
		members: members.map(toMember),
		leading: members[0]?.player_id === playerId,
	};
}
