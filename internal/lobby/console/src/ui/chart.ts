// Charts in SVG. Positions are percentages, so they fit any width with no measuring and no stretched text.

import { type Child, h, svg } from "./dom.js";
import { clock } from "./format.js";

/** Colours are the classes .series-0 and so on. */
export type Colour = 0 | 1 | 2;

/** How many places along a chart answer the pointer. */
const maxProbes = 60;
const shortestSpanMs = 60_000;

export interface Series {
	name: string;
	colour: Colour;
	/** One for each time. A missing value leaves a gap. */
	values: (number | undefined)[];
	/** Shades down to these values, or to the axis. */
	shade?: (number | undefined)[] | "axis";
}

export interface TimeChart {
	times: number[];
	series: Series[];
	format(value: number): string;
	/** A count has whole steps from zero, an amount starts at zero, and a level shows only its range. */
	scale: "count" | "amount" | "level";
	empty: string;
}

interface Axis {
	ticks: number[];
	/** From 0 at the top to 100 at the bottom. */
	y(value: number): number;
}

function axisFor(values: number[], scale: TimeChart["scale"]): Axis {
	const low = scale === "level" ? Math.min(...values) : 0;
	const high = Math.max(...values);
	const rough = Math.max((high - low) / 4, { count: 1, amount: 0.01, level: Math.max(Math.abs(high) / 200, 0.1) }[scale]);
	const unit = 10 ** Math.floor(Math.log10(rough));
	const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
	const first = Math.floor(low / step) - (scale === "level" && low === high ? 1 : 0);
	const steps = Math.max(Math.ceil(high / step) - first, 2);
	return {
		ticks: Array.from({ length: steps + 1 }, (_, i) => (first + i) * step),
		y: (value) => 100 - (100 * (value / step - first)) / steps,
	};
}

const percent = (value: number): string => `${value.toFixed(2)}%`;

function frame(legend: { name: string; colour: Colour }[], description: string, ...marks: Child[]): Child {
	const keys = legend.map(({ name, colour }) => h("li", { class: `series-${colour}` }, name));
	return h("figure", { class: "chart" }, h("ul", { class: "legend" }, keys), svg("svg", { role: "img", "aria-label": description }, marks));
}

function blank(text: string): Child {
	return h("p", { class: "chart empty" }, text);
}

function grid(axis: Axis, format: (value: number) => string): Child {
	return axis.ticks.map((tick) => {
		const y = percent(axis.y(tick));
		return [
			svg("line", { class: "grid", x1: 0, x2: "100%", y1: y, y2: y }),
			svg("text", { x: -8, y, dy: 4, "text-anchor": "end" }, format(tick)),
		];
	});
}

function xLabel(x: number, text: string, anchor = "middle"): Child {
	return svg("text", { x: percent(x), y: "100%", dy: 18, "text-anchor": anchor }, text);
}

/** A strip that shows its place and each series' value above the chart while it is pointed at. */
function probe(x: number, width: number, [place, ...values]: string[], series: { colour: Colour }[]): Child {
	const coloured = values.map((value, i) => svg("tspan", { class: `series-${series[i]?.colour}`, dx: 10 }, value));
	const readout = svg("text", { x: "100%", y: -10, "text-anchor": "end" }, place, coloured);
	return svg("g", { class: "probe" }, svg("rect", { x: percent(x), width: percent(width), height: "100%" }), readout);
}

/** Splits the indexes of the values into runs with no gap. */
function runsOf(values: (number | undefined)[]): number[][] {
	const runs: number[][] = [];
	values.forEach((value, i) => {
		if (value === undefined) return;
		if (values[i - 1] === undefined) runs.push([]);
		runs.at(-1)?.push(i);
	});
	return runs;
}

function plot({ values, shade, colour }: Series, x: (index: number) => number, axis: Axis): Child {
	const point = (i: number, value = 0): string => `${x(i).toFixed(2)} ${axis.y(value).toFixed(2)}`;
	const runs = runsOf(values);
	const top = (run: number[]): string => `M${run.map((i) => point(i, values[i])).join("L")}`;
	const bottom = (run: number[]): string =>
		run
			.map((i) => `L${point(i, shade === "axis" ? 0 : shade?.[i])}`)
			.reverse()
			.join("");
	return svg(
		"g",
		{ class: `series-${colour}` },
		shade && svg("path", { class: "shade", d: runs.map((run) => `${top(run)}${bottom(run)}Z`).join("") }),
		// A line of no length still gets its round caps, which shows a lone value as a dot.
		!Array.isArray(shade) && svg("path", { class: "line", d: runs.map(top).join("") }),
		!Array.isArray(shade) && svg("path", { class: "line dots", d: runs.map((run) => (run.length === 1 ? `${top(run)}h0` : "")).join("") }),
	);
}

export function timeChart({ times, series, format, scale, empty }: TimeChart): Child {
	const known = series.flatMap((s) => [...s.values, ...(Array.isArray(s.shade) ? s.shade : [])]).filter((value) => value !== undefined);
	if (known.length === 0) return blank(empty);
	const axis = axisFor(known, scale);
	const end = Math.max(...times);
	const span = Math.max(end - Math.min(...times), shortestSpanMs);
	const x = (i: number): number => 100 - (100 * (end - (times[i] ?? end))) / span;
	const readout = (i: number): string[] => {
		const parts = series.map(({ values, shade }) =>
			[Array.isArray(shade) ? shade[i] : undefined, values[i]].filter((value) => value !== undefined),
		);
		return [clock(times[i] ?? end), ...parts.map((values) => values.map(format).join(" to ") || "–")];
	};
	const stride = Math.ceil(times.length / maxProbes);
	const probes = times.map((_, i) => {
		const left = (x(Math.max(i - stride, 0)) + x(i)) / 2;
		const right = (x(i) + x(i + stride)) / 2;
		return (times.length - 1 - i) % stride === 0 && probe(left, Math.max(right - left, 0), readout(i), series);
	});
	return frame(
		series,
		`${series.map((s) => s.name).join(", ")}. Latest: ${readout(times.length - 1).join(" · ")}`,
		grid(axis, format),
		[xLabel(0, clock(end - span), "start"), xLabel(50, clock(end - span / 2)), xLabel(100, clock(end), "end")],
		svg(
			"svg",
			{ viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
			series.map((s) => plot(s, x, axis)),
		),
		probes,
	);
}

export interface Histogram {
	/** One more than there are bars. */
	edges: string[];
	/** Stacked, from the bottom. */
	series: { name: string; colour: Colour; values: number[] }[];
	format(value: number): string;
	empty: string;
}

export function histogram({ edges, series, format, empty }: Histogram): Child {
	const bars = edges.slice(1).map((_, i) => series.map((s) => s.values[i] ?? 0));
	if (bars.length === 0) return blank(empty);
	const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
	const axis = axisFor(bars.map(sum), "count");
	const width = 100 / Math.max(bars.length, 7);
	const x = (i: number): number => 50 + (i - bars.length / 2) * width;
	const readout = (i: number): string[] => [`${edges[i]} to ${edges[i + 1]}`, ...(bars[i] ?? []).map(format)];
	const stacks = bars.map((parts, i) =>
		parts.map((part, layer) =>
			svg("rect", {
				class: `bar series-${series[layer]?.colour}`,
				x: percent(x(i) + 0.08 * width),
				width: percent(0.84 * width),
				y: percent(axis.y(sum(parts.slice(0, layer + 1)))),
				height: percent(100 - axis.y(part)),
			}),
		),
	);
	return frame(
		series,
		`${series.map((s) => s.name).join(", ")}: ${bars.map((_, i) => readout(i).join(" · ")).join("; ")}`,
		grid(axis, format),
		edges.map((edge, i) => i % Math.ceil(edges.length / 6) === 0 && xLabel(x(i), edge)),
		stacks,
		bars.map((_, i) => probe(x(i), width, readout(i), series)),
	);
}
