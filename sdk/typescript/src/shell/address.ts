// The page's address holds what a reload should come back to.

type Key = "queue" | "bots" | "replay" | "watch";

export function readAddress(key: Key): string | undefined {
	return new URLSearchParams(location.search).get(key) || undefined;
}

/** Sets parameters, and removes those that are undefined. */
export function setAddress(changes: Partial<Record<Key, string>>): void {
	const url = new URL(location.href);
	for (const [key, value] of Object.entries(changes)) {
		if (value === undefined) url.searchParams.delete(key);
		else url.searchParams.set(key, value);
	}
	history.replaceState(null, "", url);
}

export function waitsForPeople(): boolean {
	return readAddress("bots") === "no";
}
