// Plain shapes on the shell's canvas. Any other renderer can take their place.

import { clock, el, setText } from "/sdk/shell.js";

const colours = ["#3fd8c2", "#ff8a4c", "#b48cff", "#ffd84d", "#5aa9ff", "#ff6bb5"];

export function colourOf(team) {
	return colours[team % colours.length];
}

/** Clears the canvas, and returns a pen for which a square of that size fills the middle. */
export function penFor({ canvas }, size) {
	const pen = canvas.getContext("2d");
	const scale = Math.min(canvas.width, canvas.height) / (size + 2);
	pen.resetTransform();
	pen.clearRect(0, 0, canvas.width, canvas.height);
	pen.setTransform(scale, 0, 0, scale, (canvas.width - size * scale) / 2, (canvas.height - size * scale) / 2);
	return pen;
}

export function disc(pen, x, y, radius, colour, label = "") {
	pen.save();
	pen.translate(x, y);
	pen.beginPath();
	pen.arc(0, 0, radius, 0, 2 * Math.PI);
	pen.fillStyle = colour;
	pen.fill();
	pen.scale(1 / 40, 1 / 40); // browsers draw a font of under one pixel badly
	Object.assign(pen, { font: "600 18px system-ui", textAlign: "center", fillStyle: "#fff" });
	pen.fillText(label, 0, -40 * radius - 10);
	pen.restore();
}

/** Shows the time that is left and each team's score, above the canvas. */
export function showScores({ hud }, scores, seconds) {
	if (!hud.firstChild) {
		const teams = scores.map(() => el("b"));
		for (const [team, element] of teams.entries()) element.style.color = colourOf(team);
		hud.append(el("p", { className: "scores" }, el("time"), ...teams));
	}
	const [time, ...teams] = hud.firstChild.children;
	setText(time, clock(Math.ceil(seconds)));
	for (const [team, element] of teams.entries()) setText(element, `${scores[team]}`);
}
