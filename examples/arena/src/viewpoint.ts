import type { Seat } from "@skirmish/sdk";
import { nameOf } from "@skirmish/sdk/shell";
import { friend, neutral, type Paint, rival } from "./art/pen.js";
import type { ArenaScene, Class, Ground, Hero, Monster, Player, Score } from "./types.js";

/** Tells a match's bots apart. */
export function seatName(seats: Seat[], seat: number): string {
	return seats[seat]?.bot && !seats[seat].name ? `Bot ${seat + 1}` : nameOf(seats[seat]);
}

/** A scene as one viewer reads it. */
export class Viewpoint {
	/** The team that is drawn as the viewer's own. */
	readonly team: number;
	/** The seat that the camera is on, or -1 for the whole map. */
	follows: number;

	constructor(readonly scene: ArenaScene) {
		const { seats } = scene.match;
		this.follows = scene.seat >= 0 ? scene.seat : seats.findIndex((seat) => !seat.bot);
		this.team = seats[this.follows]?.team ?? 0;
	}

	get ground(): Ground | undefined {
		return this.scene.all("Map").values().next().value;
	}

	get score(): Score | undefined {
		return this.scene.all("Score").values().next().value;
	}

	/** The hero of the seat that is followed. */
	get hero(): Hero | undefined {
		return [...this.scene.all("Hero")].find(([id]) => this.follows >= 0 && this.scene.owner(id) === this.follows)?.[1];
	}

	get players(): Player[] {
		return [...this.scene.all("Player").values()];
	}

	/** The living heroes and monsters in sight that a team can hit. */
	enemiesOf(team: number): (Hero | Monster)[] {
		const heroes = [...this.scene.all("Hero").values()].filter((hero) => hero.Team !== team && hero.State !== "dead");
		return [...heroes, ...this.scene.all("Monster").values()];
	}

	classOf({ Class }: Hero | Player): Class | undefined {
		return this.scene.all("Class").get(Class);
	}

	paint(team: number | undefined): Paint {
		return team === undefined || team < 0 ? neutral : team === this.team ? friend : rival;
	}

	name(seat: number): string {
		return seatName(this.scene.match.seats, seat);
	}
}
