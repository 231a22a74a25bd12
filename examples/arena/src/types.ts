// The structs of entities.go and messages.go. The node sends their layout, so these only give them types.

import type { StateScene } from "@skirmish/sdk";
import type { Circle, Vec } from "./geo.js";

export const arena = { name: "arena" };

export interface Arena {
	input: Input;
	entities: {
		Map: Ground;
		Class: Class;
		Score: Score;
		Shrine: Shrine;
		Player: Player;
		Hero: Hero;
		Monster: Monster;
		Zone: Zone;
		Loot: Loot;
	};
	commands: {
		Cast: { Slot: Slot; Target: Vec };
		Rally: { Target: Vec };
	};
	events: {
		Started: { Hero: number; Slot: Slot; Target: Vec };
		Landed: { Hero: number; Slot: Slot; From: Vec; To: Vec };
		Hit: { Target: number; By: number; Pos: Vec; Damage: number; Fatal: boolean };
		Killed: { Killer: number; Victim: number };
		Captured: { Shrine: number; Team: number };
		Looted: { Hero: number; Kind: Loot["Kind"] };
		Rallied: { Seat: number; Target: Vec };
	};
}

export type ArenaScene = StateScene<Arena>;

export interface Input {
	Move: Vec;
	Aim: number;
}

export interface Ground {
	Size: Vec;
	Body: number;
	Sight: number;
	Bases: Circle[];
	Rocks: Circle[];
	Bushes: Circle[];
}

export const [shot, field, leap] = [0, 1, 2] as const;
export type Slot = 0 | 1 | 2;

export interface Class {
	Name: string;
	Health: number;
	Speed: number;
	Skills: [Skill, Skill, Skill];
}

export interface Skill {
	Name: string;
	Range: number;
	Radius: number;
	Cost: number;
	Cooldown: number;
	Windup: number;
}

export interface Score {
	Points: [number, number];
	Goal: number;
	EndsAt: number;
}

export interface Shrine {
	Area: Circle;
	Team: number;
	Lean: number;
	Contested: boolean;
}

export interface Player {
	Seat: number;
	Team: number;
	Class: number;
	Kills: number;
	Deaths: number;
	Pos: Vec;
	RespawnAt: number;
	Notice: string;
}

export interface Hero {
	Pos: Vec;
	Aim: number;
	Team: number;
	Class: number;
	State: "ready" | "casting" | "stunned" | "dead";
	Health: number;
	MaxHealth: number;
	Speed: number;
	Furious: boolean;
	Hidden: boolean;
	Energy: number;
	ReadyAt: [number, number, number];
}

export interface Monster {
	Pos: Vec;
	Aim: number;
	Kind: "wolf" | "wisp";
	Health: number;
	MaxHealth: number;
	Angry: boolean;
}

export interface Zone {
	Pos: Vec;
	Radius: number;
	Skill: string;
	Team: number;
	EndsAt: number;
}

export interface Loot {
	Pos: Vec;
	Kind: "heart" | "fury" | "gem";
	EndsAt: number;
}

/** A seat's data in the result. */
export interface Statistics {
	class: string;
	kills: number;
	deaths: number;
	damage: number;
	captures: number;
	shots: number;
	hits: number;
}
