import { MARKUP, reportProject } from '../../features/report/support';
import { exampleProject } from '../../support';
import { cli, click, closed, names, page, press, text, visit, write } from './browser';

let [example, workers] = ['', ''];
let fullPlan: string;

const focused = () => page.locator(':focus').evaluate((it) => it.getAttribute('aria-label') ?? it.textContent);

beforeAll(async () => {
  example = await write(exampleProject());
  const project = await reportProject(60);
  project.edit('clusters/index.ts', '1.4.2', '1.5.0').edit('clusters/us/worker.csv', /us1,.*\n/, '');
  project.edit('clusters/index.ts', 'replicas: values.replicas,', "replicas: values.replicas, selector: { a: 'b' },");
  workers = await write(project, '--plan');
  fullPlan = await cli(project, 'plan', '--full');
});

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
  expect(await text('.panel')).toMatch(/Wave\s+rest .*Release\s+v1.*queue\s+billing\s+instance.*kind: Deployment/s);
  expect(page.url()).toBe(`${example}#prod-eu/worker/billing?q=TEAM%3Dpayments+env%3Dprod`);
  await page.mouse.click(5, 300);
  await closed();
  await page.getByRole('searchbox').fill('no-such-thing');
  expect(await text('.rows')).toBe('No instance matches.');
});

test('by keyboard: the grid, search, open, and close with the focus back', async () => {
  await visit(example);
  await press('Tab', 'Enter', 'Tab', 'ArrowRight');
  expect(await focused()).toBe('tenant on canary: 1 instance unreleased');
  await press('ArrowDown', 'Enter');
  expect(await names()).toEqual(['acme']);
  await page.goBack();
  await press('/');
  await page.keyboard.type('prod-eu/worker');
  await press('ArrowDown', 'ArrowDown', 'Enter');
  expect(await text('dialog h2')).toBe('prod-eu/worker/email');
  await press('Escape');
  await closed();
  expect([await focused(), page.url()]).toEqual(['email', `${example}#?q=prod-eu%2Fworker`]);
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

test('rows come in pages', async () => {
  await visit(workers);
  expect(await names()).toHaveLength(50);
  for (const _ of [2, 3]) await click('Next');
  expect([await text('footer small'), (await names()).length]).toEqual(['Page 3 of 3', 24]);
  await page.selectOption('[name=state]', 'added');
  expect(await names()).toEqual(['late', 'markup', 'soon']);
});

test('the release filter counts head as the release that it equals', async () => {
  await visit(`${example}#?template=worker`);
  await page.selectOption('[name=release]', 'v2');
  expect(await text('.rows tbody')).toMatch(/^smoke\s.*head = v2[^\n]*$/);
});

test("deadlines go by the reader's clock, also while the page is open", async () => {
  await visit(workers);
  const [soon, gone] = ['soon\\s+2027-01-01 15:00 UTC', 'gone\\s+2026-12-01 00:00 UTC expired'];
  expect(await text('#expiring')).toMatch(RegExp(`${soon} in 3 hours\\s+\\S+${gone}$`));
  await page.clock.fastForward('04:00:00');
  expect(await text('#expiring')).toMatch(RegExp(`${gone}\\s+\\S+${soon} expired$`));

  await page.clock.setSystemTime('2027-04-01T00:00:00Z');
  await page.goto('about:blank');
  await visit(`${workers}#lab/worker/late?state=expired`);
  expect(await text('.panel dl')).toMatch(/Deadline\s+2027-03-01 00:00 UTC expired/);
  expect(await names()).toEqual(['gone', 'late', 'soon']);
});

test('the page has every title and every line of the text, in their order', async () => {
  await visit(workers);
  const [heading, ...rest] = fullPlan.split('\n').filter(Boolean);
  expect(`${(await text('#plan > header')).replace('\n', ': ')}.`).toBe(heading);
  const expected = rest.map((line) => (line.startsWith(' ') ? line.slice(2) : line.replace(/ \([^()]*\)$/, '')));
  expect(expected).toContain('Hazard (immutable-field): 119 instances on 2 clusters');
  expect(await page.locator('#plan h3, #plan .line').allTextContents()).toEqual(expected);
  await page.locator('#plan article:has-text("Hazard (") button').click();
  expect(await page.locator('#plan article:has-text("Hazard (") a').count()).toBe(106);
});

test('shared files are counted and named as such', async () => {
  const project = exampleProject().edit('clusters/index.ts', /delivery: \{.*?\n {2}\},/s, '');
  for (const cluster of ['mgmt', 'data-prod', 'data-staging']) {
    project.edit(`clusters/${cluster}/cluster.yaml`, /^delivery:.*\n(?: .*\n)*/m, '');
  }
  project.edit('dist/dev/_fleet/namespace-workers.yaml', 'prune: disabled', 'prune: enabled');
  const { changed, removed } = JSON.parse(await cli(project, 'plan', '--json')).shared;
  await visit(await write(project, '--plan'));
  expect(await text('#plan > header')).toContain(
    `${changed.length} shared files changed, ${removed.length} shared files removed`,
  );
  expect(await text('#plan')).toMatch(/Removed: \d+ shared files on .*Changed: 1 shared file on 1 cluster/s);
  await page.click('#plan a:text-is("dev/_fleet/namespace-workers")');
  expect(await text('.panel')).toMatch(/This is a shared file.*enabled → disabled/s);
});

test('an edit that no wave follows has its note, under a verdict with no hazards', async () => {
  const project = exampleProject().edit('apps/worker/index.ts', '1.4.2', '1.5.0');
  await visit(await write(project, '--plan', '--cluster', 'prod-eu'));
  expect(await page.locator('.verdict').allInnerTexts()).toEqual(['Gate: passes', 'Hazards: none']);
  expect(await text('#plan')).toMatch(
    /no changes.*worker: early on v1, 0 of 1 changed.*no instance here renders its edits/s,
  );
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
