import type { ClientOptions, Player, Replay, Result, Room, Ticket } from "@skirmish/sdk";
import type { Stage } from "./stage.js";

/** What a game gives the shell. */
export interface PageGame {
	title: string;
	/** A line under the title. */
	tagline?: string;
	/** `?queue=NAME` in the page's address replaces its queue. */
	ticket: Ticket;
	/** Returns the game's own part of the menu, such as a choice of hero. */
	choices?(player: Player): Node;
	/** Gives the ticket's data as each search begins. */
	ticketData?(): unknown;
	/** Offers the choice to wait for people, for a queue that fills seats with bots. */
	hasBots?: boolean;
	/** The default is the page's own lobby, and a player for each tab. */
	client?: ClientOptions;
	/** The controls, as pairs of what to do and how, for a keyboard and for a touch screen. */
	help?: Record<"keyboard" | "touch", [action: string, how: string][]>;
	/** Begins to show a match, to a player or a spectator. */
	play(room: Room, stage: Stage): Presenter;
	/** Begins to show a replay. Without it the page offers none. */
	replay?(replay: Replay, stage: Stage): ReplayPresenter;
	/** Draws what is behind the menu. It is called again when the stage changes size. */
	backdrop?(stage: Stage): void;
	/** Puts in words what the game reports of a seat in its result. */
	describe?(report: unknown): string;
	/** Replaces the list of players in the result of a finished match. */
	standings?(result: Result, room: Room): Node;
}

/** Shows one match. */
export interface Presenter {
	/** Reads the controls, advances and draws. It runs for each rendered frame, and about once a second in a hidden tab. */
	frame(elapsedMs: number): void;
	/** Whether the last of the match has been shown. The shell then shows the result, and goes on calling `frame` behind it. */
	over(): boolean;
}

/** Shows one replay. */
export interface ReplayPresenter {
	/** Draws a position, in frames. The time is the match's since the last call: zero while paused, and undefined after a seek. */
	frame(position: number, elapsedMs: number | undefined): void;
}
