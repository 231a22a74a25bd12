import { createInterface } from "node:readline";

/** Prints a value as JSON for each line that the benchmark sends, and exits when that is gone. */
export async function answer(value) {
	for await (const _ of createInterface({ input: process.stdin })) console.log(JSON.stringify(value()));
	process.exit();
}
