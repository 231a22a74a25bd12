import { SkirmishError } from "../errors.js";
import type { Match } from "../wire/messages.js";

/** Names the game that a client is written for. The logic version is 1 by default. */
export interface GameName {
	name: string;
	logicVersion?: number;
}

export function checkGame(game: GameName, match: Match): void {
	const version = game.logicVersion ?? 1;
	if (match.game !== game.name || match.logicVersion !== version) {
		const detail = `the match is of ${match.game} at logic version ${match.logicVersion}, but this is ${game.name} at ${version}`;
		throw new SkirmishError("wrong_game", detail);
	}
}
