// Where the operator is. It lives in the address's fragment, as in #/rooms?state=active, which no server sees.

import type { Summary } from "./types.js";
import type { Child } from "./ui/dom.js";

export class Route {
	readonly path: string[];
	readonly query: URLSearchParams;

	constructor(fragment: string) {
		const [path = "", query] = fragment.replace(/^#\/?/, "").split("?");
		// Unlike decodeURIComponent, this does not throw on a stray percent sign.
		this.path = path.split("/").flatMap((part) => new URLSearchParams(`part=${part}`).get("part") || []);
		this.query = new URLSearchParams(query);
	}

	/** This route's parameters, with one of them replaced. */
	with(name: string, ...values: string[]): URLSearchParams {
		return new URLSearchParams([...[...this.query].filter(([other]) => other !== name), ...values.map((value) => [name, value])]);
	}
}

export function href(path: string[], query: URLSearchParams | Record<string, string> = {}): string {
	const parameters = `${new URLSearchParams(query)}`;
	return `#/${path.map(encodeURIComponent).join("/")}${parameters && `?${parameters}`}`;
}

export interface View {
	/** The first part of its routes. */
	path: string;
	/** Its name in the menu. */
	title: string;
	/** Loads and draws the view. It is called again every two seconds, and the page is patched to match. */
	render(route: Route, summary: Summary): Promise<Child>;
}

/** Loads the current view again now. */
export function refresh(): void {
	dispatchEvent(new Event("refresh"));
}
