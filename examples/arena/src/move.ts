// The twin of move.go, which is all of the rules that the page runs.

import { add, ahead, bearing, clamp, dist, limit, scale, vec } from "./geo.js";
import type { Ground, Hero, Input } from "./types.js";

export function move(hero: Hero, input: Input, { Rocks, Body, Size }: Ground, seconds: number): void {
	let pos = add(hero.Pos, scale(limit(input.Move, 1), hero.Speed * seconds));
	for (const rock of Rocks) if (dist(rock.Pos, pos) < rock.Radius + Body) pos = ahead(rock.Pos, bearing(rock.Pos, pos), rock.Radius + Body);
	hero.Pos = vec(clamp(pos.X, Body, Size.X - Body), clamp(pos.Y, Body, Size.Y - Body));
	hero.Aim = input.Aim;
}
