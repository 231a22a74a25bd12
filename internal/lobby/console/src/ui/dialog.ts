// Asks before an action, and shows how it went.

import { explain } from "../api.js";
import { refresh } from "../route.js";
import { type Child, h, type Props, submitted } from "./dom.js";
import { button } from "./parts.js";

const toastMs = 5000;
let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string): void {
	const place = document.getElementById("toast");
	place?.replaceChildren(h("p", {}, text));
	clearTimeout(toastTimer);
	toastTimer = setTimeout(() => place?.replaceChildren(), toastMs);
}

export function field(label: string, props: Props): Child {
	return h("label", { class: "field" }, label, h("input", { autocomplete: "off", ...props }));
}

export const reasonField = (): Child => field("Reason, for the log", { name: "reason", maxlength: 500 });

export interface Question {
	title: string;
	/** What will happen. */
	text: Child;
	fields?: Child;
	confirm: string;
	danger?: boolean;
	/** Does it, and returns what to tell the operator. If it throws, the dialog stays open and shows why. */
	run(field: (name: string) => string): Promise<string>;
}

export function ask(question: Question): void {
	const failure = h("p", { class: "failure", role: "alert" });
	let running = false;
	const run = async (value: (name: string) => string): Promise<void> => {
		if (running) return;
		running = true;
		try {
			toast(await question.run(value));
			dialog.close();
		} catch (error) {
			failure.textContent = explain(error);
		}
		running = false;
		refresh();
	};
	const dialog: HTMLDialogElement = h(
		"dialog",
		{ "aria-labelledby": "question", onclose: () => dialog.remove() },
		h(
			"form",
			{ onsubmit: submitted((value) => void run(value)) },
			h("h2", { id: "question" }, question.title),
			h("p", { class: "muted" }, question.text),
			question.fields,
			failure,
			h(
				"div",
				{ class: "actions" },
				button("Cancel", () => dialog.close()),
				h("button", { class: question.danger ? "danger solid" : "primary" }, question.confirm),
			),
		),
	);
	document.body.append(dialog);
	dialog.showModal();
}
