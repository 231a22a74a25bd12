// The twin of tanks.go, to the bit: the node runs that one, and judges this one's checksums.

import { type Angle, angle, type Frame, type Game, Hash, num, Rand, Reader, type Simulation, type Vec, vec, Writer } from "@skirmish/sdk";
import { depots, inWall, starts } from "./field.js";

export const second = 15;
export const maxHealth = 8;
export const timeLimit: number = 90 * second;
export const reloadTime = 12;
export const rapidReload = 5;
export const rapidTime: number = 6 * second;

const radius = ((2 * num.one) / 5) | 0;
const tankSpeed = (num.one / 5) | 0;
const shotStride = (num.one / 3) | 0;
const shotLife = 2 * second;
const pickupEvery = 5 * second;

export const pickups = { none: 0, repair: 1, rapidFire: 2 } as const;

/** A player's controls. They hold until the next input. */
export interface Input {
	readonly x: number;
	readonly y: number;
	readonly aim: Angle;
	readonly fire: boolean;
}

export interface Tank {
	controls: Input;
	pos: Vec;
	team: number;
	health: number;
	/** Frames until it can fire. */
	reload: number;
	/** Frames of rapid fire left. */
	rapid: number;
	shots: Shot[];
}

/** In flight while its life is above zero. */
export interface Shot {
	pos: Vec;
	aim: Angle;
	life: number;
}

export type Pair<T> = [T, T];

export function both<T>(make: (seat: 0 | 1) => T): Pair<T> {
	return [make(0), make(1)];
}

export const tanks: Game<World, Input> = {
	name: "tanks",
	start: (match) =>
		new World(
			Rand.seeded(match.seed),
			both((seat) => newTank(seat, match.seats[seat]?.team ?? seat)),
		),
	writeInput: (out, { x, y, aim, fire }) => out.u8(x).u8(y).u16(aim).bool(fire),
	readInput: (from) => ({ x: from.i8(), y: from.i8(), aim: from.u16(), fire: from.bool() }),
};

export function newTank(seat: 0 | 1, team: number): Tank {
	const controls = { x: 0, y: 0, aim: seat * angle.halfTurn, fire: false };
	const shots = Array.from({ length: shotLife / rapidReload }, () => ({ pos: vec.zero, aim: 0, life: 0 }));
	return { controls, pos: starts[seat], team, health: maxHealth, reload: 0, rapid: 0, shots };
}

export class World implements Simulation<Input> {
	constructor(
		private rand: Rand,
		readonly tanks: Pair<Tank>,
		public pickup: { readonly kind: number; readonly pos: Vec } = { kind: pickups.none, pos: vec.zero },
		public frame = 0,
	) {}

	step({ events }: Frame<Input>): void {
		this.frame++;
		const tapped = new Set<Tank>(); // a tap that begins and ends within one frame still fires
		for (const { seat, input } of events) {
			const tank = this.tanks[seat];
			if (!input || !tank) continue;
			tank.controls = input;
			if (input.fire) tapped.add(tank);
		}
		const sides = this.#sides();
		for (const [tank, enemyWas] of sides.map(([tank, enemy]) => [tank, enemy.pos] as const)) {
			drive(tank, enemyWas);
			fire(tank, tapped.has(tank));
		}
		for (const [tank, enemy] of sides) for (const shot of tank.shots) fly(shot, enemy);
		for (const [tank, enemy] of sides) this.#collect(tank, enemy);
		if (this.frame % pickupEvery === 0) {
			this.pickup = { kind: pickups.repair + this.rand.intN(2), pos: depots[this.rand.intN(depots.length)] ?? vec.zero };
		}
	}

	ranks(): number[] | undefined {
		if (this.tanks.every((tank) => tank.health > 0) && this.frame < timeLimit) return undefined;
		const ranks = [1, 1];
		for (const [tank, enemy] of this.#sides()) if (tank.health < enemy.health) ranks[tank.team] = 2;
		return ranks;
	}

	/** Hashes the bytes of Go's snapshot: the fields in order. */
	checksum(): number {
		const out = new Writer();
		const at = ({ x, y }: Vec): Writer => out.u32(x).u32(y);
		out.u32(this.frame).u32(this.rand.a).u32(this.rand.b).u32(this.rand.c).u32(this.rand.counter);
		for (const tank of this.tanks) {
			tanks.writeInput(out, tank.controls);
			at(tank.pos).u8(tank.team).u8(tank.health).u8(tank.reload).u8(tank.rapid);
			for (const shot of tank.shots) at(shot.pos).u16(shot.aim).u8(shot.life);
		}
		out.u8(this.pickup.kind);
		return new Hash().bytes(at(this.pickup.pos).finish()).sum();
	}

	restore(snapshot: Uint8Array): void {
		const r = new Reader(snapshot);
		const at = (): Vec => ({ x: r.i32(), y: r.i32() });
		this.frame = r.i32();
		this.rand = new Rand(r.u32(), r.u32(), r.u32(), r.u32());
		for (const tank of this.tanks) {
			Object.assign(tank, { controls: tanks.readInput(r), pos: at(), team: r.u8(), health: r.u8(), reload: r.u8(), rapid: r.u8() });
			tank.shots = tank.shots.map(() => ({ pos: at(), aim: r.u16(), life: r.u8() }));
		}
		this.pickup = { kind: r.u8(), pos: at() };
		r.end();
	}

	clone(): World {
		const copies = both((seat) => ({ ...this.tanks[seat], shots: this.tanks[seat].shots.map((shot) => ({ ...shot })) }));
		return new World(this.rand.clone(), copies, this.pickup, this.frame);
	}

	/** Each tank, with its enemy. */
	#sides(): Pair<Pair<Tank>> {
		const [a, b] = this.tanks;
		return both((seat) => (seat === 0 ? [a, b] : [b, a]));
	}

	#collect(tank: Tank, enemy: Tank): void {
		const { kind, pos } = this.pickup;
		if (kind === pickups.none || tank.health === 0 || vec.dist(tank.pos, pos) >= Math.min(2 * radius, vec.dist(enemy.pos, pos))) return;
		if (kind === pickups.repair) tank.health = Math.min(tank.health + 2, maxHealth);
		else tank.rapid = rapidTime;
		this.pickup = { kind: pickups.none, pos: vec.zero };
	}
}

/** Moves along each axis apart, so that a tank slides along what it meets. */
function drive(tank: Tank, other: Vec): void {
	const move = vec.mul(vec.normalize(vec.of(tank.controls.x, tank.controls.y)), tankSpeed);
	for (const step of [
		{ ...move, y: 0 },
		{ ...move, x: 0 },
	]) {
		const to = vec.add(tank.pos, step);
		if (fits(to) && vec.dist(to, other) >= Math.min(2 * radius, vec.dist(tank.pos, other))) tank.pos = to;
	}
}

/** To the walls, a tank is a square. */
function fits(at: Vec): boolean {
	return [-radius, radius].every((x) => [-radius, radius].every((y) => !inWall(vec.add(at, { x, y }))));
}

function fire(tank: Tank, tapped: boolean): void {
	tank.reload = Math.max(tank.reload - 1, 0);
	tank.rapid = Math.max(tank.rapid - 1, 0);
	if (tank.reload > 0 || !(tank.controls.fire || tapped)) return;
	tank.reload = tank.rapid > 0 ? rapidReload : reloadTime;
	const free = tank.shots.findIndex((shot) => shot.life === 0);
	if (free >= 0) tank.shots[free] = { pos: tank.pos, aim: tank.controls.aim, life: shotLife };
}

function fly(shot: Shot, enemy: Tank): void {
	if (shot.life === 0) return;
	shot.life--;
	const stride = vec.mul(angle.vec(shot.aim), shotStride);
	for (let i = 0; i < 2; i++) {
		shot.pos = vec.add(shot.pos, stride);
		const hit = vec.dist(shot.pos, enemy.pos) < radius;
		if (hit) enemy.health = Math.max(enemy.health - 1, 0);
		if (hit || inWall(shot.pos)) {
			shot.life = 0;
			return;
		}
	}
}
