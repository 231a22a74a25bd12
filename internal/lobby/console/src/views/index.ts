import type { View } from "../route.js";
import { actions } from "./actions.js";
import { leaderboards } from "./leaderboards.js";
import { lobbies } from "./lobbies.js";
import { nodes } from "./nodes.js";
import { players } from "./players.js";
import { privateRooms } from "./private.js";
import { queues } from "./queues.js";
import { results } from "./results.js";
import { rooms } from "./rooms.js";

/** The menu, in order. The first is the home page. */
export const views: [View, ...View[]] = [queues, rooms, privateRooms, players, results, leaderboards, nodes, lobbies, actions];
