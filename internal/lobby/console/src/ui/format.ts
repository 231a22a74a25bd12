// Numbers, times and the API's codes, in words.

let skewMs = 0;

/** Ages are measured on the lobby's clock, which the browser's may not agree with. */
export function setLobbyTime(time: string): void {
	skewMs = Date.parse(time) - Date.now();
}

export function secondsSince(time: string): number {
	return Math.max(Date.now() + skewMs - Date.parse(time), 0) / 1000;
}

export function number(value: number, decimals = 0): string {
	return value.toLocaleString("en", { maximumFractionDigits: decimals });
}

/** Small scales, such as OpenSkill's, need their decimals. */
export function rating(value: number): string {
	return value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 1, useGrouping: false });
}

export function count(n: number, noun: string): string {
	return `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
	if (seconds === 0) return "0 s";
	if (seconds < 1) return `${number(seconds * 1000)} ms`;
	if (seconds < 90) return `${number(seconds, seconds < 10 ? 1 : 0)} s`;
	if (seconds < 5400) return `${number(seconds / 60, seconds < 600 ? 1 : 0)} min`;
	return seconds < 172_800 ? `${number(seconds / 3600, 1)} h` : `${number(seconds / 86_400)} days`;
}

export function clock(time: string | number): string {
	return new Date(time).toLocaleTimeString("en-GB");
}

export function date(time: string): string {
	return `${new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" })}, ${clock(time)}`;
}

/** Turns a code such as node_lost into "Node lost". */
export function words(code: string): string {
	return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}
