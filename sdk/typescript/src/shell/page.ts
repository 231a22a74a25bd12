import { Client, parseReplay, type Room, SkirmishError } from "@skirmish/sdk";
import { readAddress, setAddress, waitsForPeople } from "./address.js";
import type { PageGame } from "./game.js";
import { tabDeviceId } from "./identity.js";
import { showMatch } from "./match.js";
import { showFailure, showMenu } from "./menu.js";
import { showResult } from "./result.js";
import { showSearch } from "./search.js";
import { Layout } from "./stage.js";
import { showReplay } from "./viewer.js";

/** A busy node may upload a replay a moment after its result. */
const replayTries = 4;
const replayRetryMs = 500;

/** One screen, which gives the next. */
type Step = () => Promise<Step>;

/** Builds the page around a game and runs it for good. After a reload it takes up the search or the match. */
export async function runPage(game: PageGame): Promise<never> {
	const queue = readAddress("queue") ?? game.ticket.queue;
	const deviceId = game.client?.deviceId ?? (await tabDeviceId());
	return new Page({ ...game, ticket: { ...game.ticket, queue } }, deviceId).run();
}

class Page {
	readonly #layout: Layout;
	readonly #client: Client;
	#room: Room | undefined;
	/** Ends the current step, for a presenter that threw. */
	#interrupt: ((error: unknown) => void) | undefined;

	constructor(
		private readonly game: PageGame,
		deviceId: string,
	) {
		this.#layout = new Layout(game.title, (error) => this.#interrupt?.(error));
		// A match plays on without the lobby, and tells of its own pauses.
		const onRetry = (): void => void (this.#room?.ended === false || this.#layout.announce("Reconnecting…"));
		this.#client = new Client({ onRetry, ...game.client, deviceId });
	}

	async run(): Promise<never> {
		for (let step: Step = () => this.#arrive(); ; ) {
			try {
				step = await new Promise<Step>((resolve, reject) => {
					this.#interrupt = reject;
					step().then(resolve, reject);
				});
			} catch (error) {
				if (!(error instanceof SkirmishError)) console.error(error); // a bug, whose stack its maker needs
				this.#room?.close();
				this.#layout.clear();
				await showFailure(this.#layout, error);
				step = () => this.#menu();
			}
		}
	}

	/** Finds out where the address and the lobby say that the player is. */
	async #arrive(): Promise<Step> {
		this.#backdrop();
		const [replay, watch] = [readAddress("replay"), readAddress("watch")];
		if (replay) return () => this.#download(replay);
		if (watch) return async () => this.#match(await this.#client.watch(watch));
		const before = await this.#client.status().catch(() => undefined);
		if (before?.roomId) this.#layout.pause("Reconnecting…");
		const room = await this.#client.rejoin();
		if (room) return () => this.#match(room);
		const { state, queue, queuedAt, void: reason } = await this.#client.status();
		if (before?.roomId && reason) throw new SkirmishError("void", `no result: ${reason}`);
		return state !== "idle" && state !== "matched" && queue === this.game.ticket.queue ? () => this.#search(queuedAt) : () => this.#menu();
	}

	async #menu(): Promise<Step> {
		setAddress({ replay: undefined, watch: undefined });
		this.#backdrop();
		const choice = await showMenu(this.#layout, this.game, this.#client, await this.#client.me());
		return choice === "play" ? () => this.#search() : async () => this.#replay(new Uint8Array(await choice.arrayBuffer()));
	}

	async #search(queuedAt?: Date): Promise<Step> {
		this.#backdrop();
		const ticket = { noBots: waitsForPeople(), data: this.game.ticketData?.(), ...this.game.ticket };
		const room = await showSearch(this.#layout, this.#client, ticket, queuedAt);
		return room ? () => this.#match(room) : () => this.#menu();
	}

	async #match(room: Room): Promise<Step> {
		this.#room = room;
		await showMatch(this.#layout, this.game, room);
		const choice = await showResult(this.#layout, this.game, this.#client, room);
		return { again: () => this.#search(), replay: () => this.#download(room.id), menu: () => this.#menu() }[choice];
	}

	async #download(roomId: string): Promise<Step> {
		setAddress({ replay: roomId });
		for (let tries = 1; ; tries++) {
			try {
				return this.#replay(await this.#client.replay(roomId));
			} catch (failure) {
				if (tries === replayTries || !(failure instanceof SkirmishError) || failure.code !== "no_replay") throw failure;
				await new Promise((resolve) => setTimeout(resolve, replayRetryMs));
			}
		}
	}

	async #replay(file: Uint8Array): Promise<Step> {
		const replay = await parseReplay(file);
		this.#layout.clear();
		const presenter = this.game.replay?.(replay, this.#layout);
		if (!presenter) throw new SkirmishError("no_replay", "this page cannot show replays");
		await showReplay(this.#layout, presenter, replay, file);
		return () => this.#menu();
	}

	#backdrop(): void {
		this.#layout.clear();
		this.#layout.run(() => this.game.backdrop?.(this.#layout), { still: true });
	}
}
