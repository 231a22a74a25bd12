// Runs every *.test.ts, or those whose path contains one of the arguments. Arguments that begin with "--" go to Node.

import { spawnSync } from "node:child_process";
import { findFiles, root } from "./files.js";

const flags = process.argv.slice(2).filter((argument) => argument.startsWith("--"));
const words = process.argv.slice(2).filter((argument) => !argument.startsWith("--"));
const files = findFiles("*.test.ts").filter((path) => words.length === 0 || words.some((word) => path.includes(word)));
if (files.length === 0) throw new Error(`no test file matches ${JSON.stringify(words)}`);

if (!("WebSocket" in globalThis)) flags.push("--experimental-websocket");
// One file at a time, since a browser and a server keep two cores busy.
const run = ["--import=tsx", "--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=300000", ...flags, ...files];
process.exitCode = spawnSync(process.execPath, run, { cwd: root, stdio: "inherit" }).status ?? 1;
