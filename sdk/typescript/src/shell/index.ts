// Everything around a game's canvas: the menu, the search, chat, the result and the replay viewer. docs/pages.md is its manual.

export type { Controls, Point } from "./controls.js";
export { clock, el, nameOf, setText } from "./dom.js";
export type { PageGame, Presenter, ReplayPresenter } from "./game.js";
export { tabDeviceId } from "./identity.js";
export { runPage } from "./page.js";
export type { Stage } from "./stage.js";
