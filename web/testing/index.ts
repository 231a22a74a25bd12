// What tests share: the real server, and a real browser whose log must stay clean.

export { type Browser, screenshot, withBrowser } from "./browser.js";
export { build, type Server, type ServerOptions, startLobby, startNode, startServer } from "./server.js";
export { until } from "./until.js";
