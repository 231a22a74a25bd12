import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "node:test";
import { type BrowserContext, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { patienceMs } from "./until.js";

export interface Browser {
	/** Opens a tab. Tabs share one profile, unless given options, such as a phone's viewport. */
	open(url: string, options?: BrowserContextOptions): Promise<Page>;
	/** Lets matching errors pass, for a test that causes them on purpose. */
	expectError(pattern: RegExp): void;
}

/**
 * Runs headless Chromium for the length of `use`, and fails if any page logged an error or threw.
 * Without Chromium the test is skipped, unless SKIRMISH_TEST_REQUIRE_TOOLS is 1.
 */
export async function withBrowser(t: TestContext, use: (browser: Browser) => Promise<void>): Promise<void> {
	const executablePath = findChromium();
	if (!executablePath) {
		const reason = "Chromium is neither on PATH nor in SKIRMISH_TEST_CHROMIUM";
		assert.notEqual(process.env.SKIRMISH_TEST_REQUIRE_TOOLS, "1", reason);
		return t.skip(reason);
	}
	const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP *.test 127.0.0.1"];
	const running = await chromium.launch({ executablePath, args });
	const errors: string[] = [];
	const expected: RegExp[] = [];
	const newProfile = async (options?: BrowserContextOptions): Promise<BrowserContext> => {
		const profile = await running.newContext({ viewport: { width: 1100, height: 720 }, ...options });
		profile.setDefaultTimeout(patienceMs);
		profile.on("weberror", (thrown) => errors.push(thrown.error().stack ?? thrown.error().message));
		profile.on("console", (line) => line.type() === "error" && errors.push(`${line.text()} (${line.location().url})`));
		return profile;
	};
	try {
		const shared = await newProfile();
		await use({
			async open(url, options) {
				const page = await (options ? await newProfile(options) : shared).newPage();
				await page.goto(url);
				return page;
			},
			expectError: (pattern) => void expected.push(pattern),
		});
	} catch (failure) {
		for (const error of new Set(errors)) t.diagnostic(`in the browser's log: ${error}`);
		throw failure;
	} finally {
		await running.close();
	}
	const unexpected = errors.filter((error) => !expected.some((pattern) => pattern.test(error)));
	assert.deepEqual(unexpected, [], "the browser logged errors");
}

/** Saves NAME.png in the folder that SKIRMISH_TEST_SCREENSHOTS names, if it is set. */
export async function screenshot(page: Page, name: string): Promise<void> {
	const folder = process.env.SKIRMISH_TEST_SCREENSHOTS;
	if (folder) await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
}

function findChromium(): string | undefined {
	const folders = (process.env.PATH ?? "").split(delimiter);
	const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
	return process.env.SKIRMISH_TEST_CHROMIUM ?? candidates.find(existsSync);
}
