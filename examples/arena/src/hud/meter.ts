import { el, setText } from "@skirmish/sdk/shell";

/** A bar with its number. */
export class Meter {
	readonly element: HTMLElement;
	readonly #number = el("b");

	constructor(label: string, className: string) {
		this.element = el("div", { className: `meter ${className}`, role: "meter", ariaLabel: label }, el("span", {}, el("i")), this.#number);
	}

	set(value: number, most: number): void {
		const [{ element }, text] = [this, `${Math.floor(value)}`];
		if (element.ariaValueNow === text && element.ariaValueMax === `${most}`) return;
		[element.ariaValueNow, element.ariaValueMax] = [text, `${most}`];
		element.style.setProperty("--share", `${Math.min(1, value / most)}`);
		setText(this.#number, text);
	}
}
