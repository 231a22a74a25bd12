import type { Seat } from "@skirmish/sdk";

type Child = Node | string | false | undefined;

/** Makes an element. Strings become text, never markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML" | "style">> = {},
	...children: Child[]
): HTMLElementTagNameMap[Tag] {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children.filter((child) => child !== false && child !== undefined));
	return element;
}

/** Changes an element's text only if it differs, so that calling it on every frame costs no layout. */
export function setText(element: Element, text: string): void {
	if (element.textContent !== text) element.textContent = text;
}

/** Writes seconds as "1:05". */
export function clock(seconds: number): string {
	const whole = Math.max(0, Math.floor(seconds));
	return `${Math.floor(whole / 60)}:${`${whole % 60}`.padStart(2, "0")}`;
}

/** Gives one of the server's reasons a capital and a full stop. */
export function sentence(text: string): string {
	return text.replace(/^./u, (first) => first.toUpperCase()).replace(/[^.!?…]$/u, "$&.");
}

/** What to call a seat's player, who may have no name. */
export function nameOf(seat: Seat | undefined): string {
	return seat?.name || (seat?.bot ? "Bot" : `Guest ${seat?.playerId.slice(-4) ?? ""}`);
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
	return el("button", { type: "button", className, onclick }, label);
}

export function facts(rows: [term: string, description: string][]): HTMLElement {
	return el("dl", { className: "facts" }, ...rows.flatMap(([term, text]) => [el("dt", {}, el("bdi", {}, term)), el("dd", {}, text)]));
}

/** How many decimals a rating is shown with. Some systems rate at around 25. */
export function ratingDigits(rating: number): number {
	return Math.abs(rating) < 100 ? 1 : 0;
}
