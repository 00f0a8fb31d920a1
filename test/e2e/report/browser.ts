import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { NOW } from '../../features/report/support';
import { runCli } from '../../support';
import { toolPath } from '../support/tools';

// Importing this gives a test file one browser with one tab, which must log nothing and request nothing.

let browser: Browser;
let problems: string[];
export let page: Page;

beforeAll(async () => {
  // Chromium calls its makers' hosts when it starts, so no name resolves.
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  browser = await chromium.launch({ executablePath: toolPath('chromium'), args });
  page = await browser.newPage();
  page.setDefaultTimeout(15_000);
  page.on('console', (message) => problems.push(message.text()));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => request.url().includes('/fleet-report.html') || problems.push(request.url()));
  await page.clock.install({ time: NOW });
});
beforeEach(async () => {
  problems = [];
  await page.goto('about:blank');
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.clock.setSystemTime(NOW);
});
afterEach(() => expect(problems).toEqual([]));
afterAll(() => browser?.close());

export async function cli(project, ...args) {
  const result = await runCli(args, { cwd: project.root, env: { FLEET_NOW: NOW } });
  expect(result).toMatchObject({ code: 0 });
  return result.stdout;
}

/** Writes a project's report, and gives its address. */
export async function write(project, ...flags) {
  await cli(project, 'report', ...flags);
  return pathToFileURL(project.path('fleet-report.html')).href;
}

export async function visit(url) {
  await page.goto(url);
  await page.waitForSelector('main');
}

export const text = (selector) => page.locator(selector).innerText();
export const names = () => page.locator('.rows tbody th').allInnerTexts();
export const closed = () => page.waitForSelector('dialog', { state: 'hidden' });
export const click = (name) => page.locator('button', { hasText: name }).click();

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
