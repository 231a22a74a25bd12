import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The repository's top folder. */
export const root: string = fileURLToPath(new URL("../..", import.meta.url));

/** Lists the files, committed or new, whose path from the root matches a git pattern. */
export function findFiles(pattern: string): string[] {
	const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", pattern], { cwd: root });
	return [...new Set(listed.toString().split("\0"))].filter((path) => path !== "" && existsSync(join(root, path)));
}
