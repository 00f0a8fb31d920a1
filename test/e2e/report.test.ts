import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { MARKUP, NOW, reportProject } from '../features/report/support';
import { statusProject } from '../features/status/support';
import { exampleProject, runCli } from '../support';
import { toolPath } from './support/tools';

let browser: Browser;
let page: Page;
let problems: string[];
let [example, workers] = ['', ''];

async function write(project, ...flags) {
  expect(await runCli(['report', ...flags], { cwd: project.root, env: { FLEET_NOW: NOW } })).toMatchObject({ code: 0 });
  return pathToFileURL(project.path('fleet-report.html')).href;
}

async function visit(url) {
  await page.goto(url);
  await page.waitForSelector('main');
}

const text = (selector) => page.locator(selector).innerText();
const names = () => page.locator('.rows tbody th').allInnerTexts();
const focused = () => page.locator(':focus').evaluate((it) => it.getAttribute('aria-label') ?? it.textContent);
const closed = () => page.waitForSelector('dialog', { state: 'hidden' });
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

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
  example = await write(exampleProject());
  const project = await reportProject(60);
  project.edit('clusters/index.ts', '1.4.2', '1.5.0').edit('clusters/us/worker.csv', /us1,.*\n/, '');
  project.edit('clusters/index.ts', 'replicas: values.replicas,', "replicas: values.replicas, selector: { a: 'b' },");
  workers = await write(project, '--plan');
});
beforeEach(async () => {
  problems = [];
  await page.goto('about:blank');
});
afterEach(() => expect(problems).toEqual([]));
afterAll(() => browser?.close());

test('by mouse: the grid and the filters narrow the table, and a row opens', async () => {
  await visit(example);
  expect(await text('#rollouts')).toMatch(/worker\s+1 of 7 on v2.*Next: v2 to "early"/s);
  await page.getByRole('button', { name: 'worker on prod-eu: 3 instances v1' }).click();
  expect(await names()).toEqual(['billing', 'email', 'exports']);
  await page.selectOption('[name=wave]', 'early');
  expect(await names()).toEqual(['exports']);
  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('searchbox').fill('TEAM=payments env=prod');
  expect(await names()).toEqual(['billing']);
  await page.click('.rows td.values');
  expect(await text('.panel')).toMatch(/Wave\s+rest\s+Release\s+v1.*queue\s+billing\s+instance.*kind: Deployment/s);
  expect(page.url()).toBe(`${example}#prod-eu/worker/billing`);
  await page.mouse.click(5, 300);
  await closed();
  await page.getByRole('searchbox').fill('no-such-thing');
  expect(await text('.rows')).toBe('No instance matches.');
});

test('by keyboard: the grid, search, open, and close with the focus back', async () => {
  await visit(example);
  await press('Tab', 'ArrowRight');
  expect(await focused()).toBe('tenant on canary: 1 instance unreleased');
  await press('ArrowDown', 'Enter');
  expect(await names()).toEqual(['acme']);
  await page.reload();
  await page.waitForSelector('main');
  await press('/');
  await page.keyboard.type('prod-eu/worker');
  await press('ArrowDown', 'ArrowDown', 'Enter');
  expect(await text('dialog h2')).toBe('prod-eu/worker/email');
  await press('Escape');
  await closed();
  expect([await focused(), page.url()]).toEqual(['email', example]);
  await press('/');
  await page.keyboard.type('umbrella');
  await press('Enter');
  await page.waitForSelector('dialog[open] h2:has-text("umbrella")');
  await press('Escape');
  await closed();
  expect([await focused(), await names()]).toEqual(['Search instances', ['umbrella']]);
});

test('a link opens its instance, whose values stay text', async () => {
  await visit(`${workers}#lab/worker/markup`);
  expect(await page.locator('.panel td.prose').first().innerText()).toBe(MARKUP);
  expect(await text('.panel')).toContain('password: "<secret>"');
  expect([await page.locator('img').count(), await page.title()]).toEqual([0, 'acme · fleet report']);
  await page.goto(`${workers}#lab/worker/nobody`);
  await page.getByText('This report has no such instance.').waitFor();
  await page.goBack();
  await page.waitForSelector('dialog[open] h2:has-text("markup")');
});

test('rows come in pages, and the plan and expiries show', async () => {
  await visit(workers);
  expect(await names()).toHaveLength(50);
  for (const _ of [2, 3]) await page.getByRole('button', { name: 'Next' }).click();
  expect([await text('footer small'), (await names()).length]).toEqual(['Page 3 of 3', 23]);
  await page.selectOption('[name=state]', 'added');
  expect(await names()).toEqual(['late', 'markup', 'soon']);
  expect(await text('#expiring')).toMatch(/^Expiring soon\s+\S+soon\s+in 3 hours\s+\S+gone\s+expired 32 days ago$/);
  expect(await text('#plan')).toMatch(/119 changed.*immutable-field.*Removed\s+us\/worker\/us1\s.*worker:1\.5\.0/s);
  await page.locator('#plan > .more').first().click();
  expect(await page.locator('#plan .badge:text("immutable-field")').count()).toBe(104);
});

test('a cluster that cannot be asked shows as unknown', async () => {
  const files = { 'clusters/eu/cluster.yaml': 'labels: { env: prod }\n', 'clusters/eu/app.yaml': '- name: a\n' };
  const project = statusProject({ engine: 'flux', source: { git: { url: 'https://git.invalid/fleet' } } }, files);
  await runCli(['synth'], { cwd: project.root });
  project.commit();
  await visit(await write(project, '--status'));
  expect(await text('#status')).toMatch(/0 of 1 cluster healthy.*eu\s+unknown.*context/s);
});

test('it follows dark mode, and fits a phone', async () => {
  await visit(workers);
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  expect(await background()).toBe('rgb(245, 246, 248)');
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await background()).toBe('rgb(14, 17, 22)');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
});
