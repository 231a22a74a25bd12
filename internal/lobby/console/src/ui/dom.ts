// Builds elements, and patches a live page to look like a fresh one. Strings only ever become text nodes.

export type Child = Node | string | number | false | null | undefined | Child[];

/** Attributes, or handlers such as onclick. `key` lets patch() follow an element that moves among its siblings. */
export type Props = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

const handlers = ["onclick", "onsubmit", "onclose"] as const;

export function h<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, props: Props = {}, ...children: Child[]): HTMLElementTagNameMap[Tag] {
	return fill(document.createElement(tag), props, children);
}

export function svg(tag: keyof SVGElementTagNameMap, props: Props = {}, ...children: Child[]): SVGElement {
	return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

function fill<E extends Element>(element: E, props: Props, children: Child[]): E {
	for (const [name, value] of Object.entries(props)) {
		if (typeof value === "function") Reflect.set(element, name, value);
		else if (value !== undefined && value !== false)
			element.setAttribute(name === "key" ? "data-key" : name, value === true ? "" : `${value}`);
	}
	element.append(...nodesOf(children));
	return element;
}

function nodesOf(child: Child): Node[] {
	if (Array.isArray(child)) return child.flatMap(nodesOf);
	if (child === false || child === null || child === undefined || child === "") return [];
	return [child instanceof Node ? child : document.createTextNode(`${child}`)];
}

/**
 * Gives an element those children, keeping what stays, so that a refresh takes away no focus, selection or typing.
 * An element marked data-frozen keeps the children that it has.
 */
export function patch(parent: Element, children: Child): void {
	const spare = new Map<string, Node[]>();
	for (const old of parent.childNodes) spare.set(identity(old), [...(spare.get(identity(old)) ?? []), old]);
	const wanted = nodesOf(children).map((fresh) => {
		const old = spare.get(identity(fresh))?.shift();
		if (old) update(old, fresh);
		return old ?? fresh;
	});
	for (const left of [...spare.values()].flat()) parent.removeChild(left);
	wanted.forEach((node, i) => {
		if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
	});
}

function identity(node: Node): string {
	return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : node.nodeName;
}

function update(old: Node, fresh: Node): void {
	if (!(old instanceof Element && fresh instanceof Element)) {
		if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
		return;
	}
	for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
	for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
	for (const name of handlers) Reflect.set(old, name, Reflect.get(fresh, name));
	if (!fresh.hasAttribute("data-frozen")) patch(old, [...fresh.childNodes]);
}

/** Makes a form's onsubmit out of a function of its fields. */
export function submitted(use: (field: (name: string) => string) => void): (event: SubmitEvent) => void {
	return (event) => {
		event.preventDefault();
		const fields = new FormData(event.currentTarget as HTMLFormElement);
		use((name) => `${fields.get(name) ?? ""}`.trim());
	};
}
