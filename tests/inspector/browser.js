// Headless Chromium. CHROMIUM names it; the default is the one on PATH.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";

export function startBrowser() {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Opens the page for one test, which fails if the console shows an error, a breach of the CSP included.
 * Chromium also logs every refused request, so a test names the HTTP statuses that it means to cause.
 */
export async function visit(test, browser, url, { place = {}, statuses = [], ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 900 },
    locale: "en-GB",
    timezoneId: "UTC",
    ...options,
  });
  const page = await context.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(`asked for ${request.url()}`));
  page.on("console", (message) => {
    const isMeant = statuses.some((status) => message.text().includes(`status of ${status}`));
    if (message.type() === "error" && !isMeant) problems.push(message.text());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(`${url}#${new URLSearchParams(place)}`);
  await drawn(page);
  return page;
}

const drawn = (page) => page.locator("main[aria-busy=false]").waitFor();

/** Clicks something that draws the page anew, and waits for that. */
export async function follow(locator) {
  await locator
    .page()
    .locator("main")
    .evaluate((main) => main.removeAttribute("aria-busy"));
  await locator.click();
  await drawn(locator.page());
}

export async function shows(page, selector, expected) {
  const text = (await page.locator(selector).allTextContents()).join("\n");
  assert.ok(expected.test?.(text) ?? text.includes(expected), `${selector} lacks ${expected}: ${text.slice(0, 2000)}`);
}

/** Checks that a view has no gap in its words, and keeps a picture of it in INSPECTOR_SHOTS if that is set. */
export async function look(page, name) {
  assert.doesNotMatch(
    await page.locator("body").textContent(),
    /undefined|NaN|\[object|\{\d\}|[A-Z]+_(KIND|REASON|CAUSE|ORIGIN)_/,
  );
  if (process.env.INSPECTOR_SHOTS) await page.screenshot({ path: join(process.env.INSPECTOR_SHOTS, `${name}.png`) });
}
