// Headless Chromium, with no network.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const candidates = process.env.PATH.split(":").flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => path.join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  assert.ok(executablePath, "Chromium is not on PATH, and CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** `page.problems` gathers errors, and requests for anything but the file. */
export async function openPage(browser, file, options = {}) {
  const page = await browser.newPage({ offline: true, viewport: { width: 1400, height: 860 }, ...options });
  const url = pathToFileURL(file).href;
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || page.problems.push(request.url()));
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  return page;
}

export async function openView(page, name) {
  await page.locator("nav a", { hasText: name }).click();
  await page.locator("nav a[aria-current]", { hasText: name }).waitFor();
  await page.evaluate(
    () => new Promise((resolve) => window.requestAnimationFrame(() => window.requestAnimationFrame(resolve))),
  );
}
