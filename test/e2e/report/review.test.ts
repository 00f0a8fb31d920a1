import { click, closed, names, page, press, text, visit, write } from './browser';
import { largeFleet } from './large-fleet';

let url: string;
beforeAll(async () => {
  url = await write(await largeFleet(), '--plan');
});

const search = (words) => page.getByLabel('Search instances').fill(words);
const hash = () => page.evaluate('location.hash');
const tally = () => text('#instances [role=status]');
const bottomOf = async (selector) => {
  const { y, height } = await page.locator(selector).first().boundingBox();
  return y + height;
};

describe('the address', () => {
  test('holds the search, the filters and the page, through a reload and Back', async () => {
    await visit(url);
    await page.getByLabel('Search instances').pressSequentially('env=prod');
    await page.selectOption('[name=cluster]', 'edge-7');
    await click('Next');
    expect(await hash()).toBe('#?q=env%3Dprod&cluster=edge-7&page=2');
    await page.reload();
    await page.waitForSelector('main');
    expect([await page.inputValue('[type=search]'), await page.inputValue('[name=cluster]')]).toEqual([
      'env=prod',
      'edge-7',
    ]);
    expect((await names())[0]).toBe('w51');
    await page.goBack();
    expect([await text('footer small'), (await names())[0]]).toEqual(['Page 1 of 2', 'w1']);
    await page.goBack();
    expect([await hash(), await page.inputValue('[name=cluster]')]).toEqual(['#?q=env%3Dprod', '']);
    await page.goBack();
    expect([page.url(), await page.inputValue('[type=search]')]).toEqual([url, '']);
  });

  test('has no step for a search that was erased', async () => {
    const typeAndErase = async () => {
      await page.getByLabel('Search instances').pressSequentially('w1');
      await page.getByLabel('Search instances').fill('');
    };
    await visit(url);
    await page.selectOption('[name=cluster]', 'edge-7');
    await typeAndErase();
    await click('Next');
    await page.goBack();
    expect(await hash()).toBe('#?cluster=edge-7');
    await typeAndErase();
    await page.goBack();
    await page.waitForURL(url);
    expect(await page.inputValue('[name=cluster]')).toBe('');
  });

  test('keeps the filters under a panel, and closing one leaves no step behind', async () => {
    await visit(url);
    await page.selectOption('[name=cluster]', 'edge-7');
    const closers = [() => press('Escape'), () => click('Close'), () => page.mouse.click(5, 300), () => page.goBack()];
    for (const close of closers) {
      await page.click('.rows a:text-is("w2")');
      await page.waitForSelector('dialog[open]');
      expect(await hash()).toBe('#edge-7/worker/w2?cluster=edge-7');
      await close();
      await closed();
    }
    await page.goto(`${url}#edge-7/worker/w3?cluster=edge-7`);
    await page.reload();
    await click('Close');
    await closed();
    expect(await hash()).toBe('#?cluster=edge-7');
    await page.goBack();
    expect(page.url()).toBe(url);
  });

  test('may name what the report lacks, and closing its panel stays in the report', async () => {
    await visit(`${url}#no/such/%?cluster=<b>&page=99`);
    expect(await text('.panel')).toBe('This report has no such instance.');
    await press('Escape');
    await closed();
    expect([await page.inputValue('[name=cluster]'), await text('.rows')]).toEqual(['<b>', 'No instance matches.']);
    expect(await hash()).toBe('#?cluster=%3Cb%3E&page=99');
  });
});

describe('the plan', () => {
  test('has the verdict and the hazards first, and hides none of them', async () => {
    await visit(url);
    expect(await page.locator('.verdict').allInnerTexts()).toEqual(['Gate: refuses this change', 'Hazards: 1']);
    expect(await page.locator('#plan h3').allInnerTexts()).toEqual([
      'Gate: refuses this change',
      'Hazards: 1',
      'Hazard (outage): 1 instance on 1 cluster',
      'Removed: 120 instances on 6 clusters',
      'Unmanaged: 100 instances and 1 shared file on 1 cluster',
      'Restarts: 3 workloads on 1 cluster',
      'Images: 3 instances on 1 cluster',
      'Waves',
      'Not released',
      'Added: 1 instance on 1 cluster',
      'Changed: 1 instance on 1 cluster',
    ]);
    expect(await text('#plan')).toMatch(
      /edge-9\/worker\/w5\s+! Deployment\/workers\/w5 spec.replicas: it is scaled to zero/,
    );
  });

  test('marks the instances that restart, and filters by that', async () => {
    await visit(url);
    await click('Show in the table');
    expect([await names(), await page.inputValue('[name=state]')]).toEqual([['w1', 'w2', 'w3'], 'restarts']);
    expect(await page.locator('.rows .badge:text-is("restarts")').count()).toBe(3);
  });

  test('shows an instance its own changes, with no placeholder', async () => {
    await visit(url);
    expect(await text('#plan')).toContain('Deployment workers/<name>');
    await page.click('#plan a:text-is("edge-8/worker/w2")');
    expect(await text('.panel .lines')).toMatch(/^~ Deployment workers\/w2 \S+image: \S+1\.4\.2 → \S+1\.5\.0$/);
  });

  test.each([
    ['edge-1/worker/w100', /Plan\s+removed.*its Deployment is deleted from the cluster/s],
    ['edge-20/worker/w1', /Plan\s+unmanaged.*its Deployment keeps running, unmanaged/s],
  ])('answers a link to %s with what becomes of it', async (id, said) => {
    await visit(`${url}#${id}`);
    expect(await text('.panel')).toMatch(said);
  });
});

test('key=value matches exactly, and other words match in part', async () => {
  await visit(url);
  for (const [words, found] of Object.entries({
    'replicas=3': 38,
    'cluster=edge-1': 100,
    'cluster=edge-7': 100,
    'wave=early': 100,
    'wave=earl': 0,
    'cluster=edge-7 name=w1': 1,
    'ring=first QUEUE=q10': 1,
    'queue="two words"': 1,
    'state=removed': 120,
    '1.5.0': 3,
    'worker:1.5': 3,
    'image=example.com/worker:1.5.0': 3,
    'image=example.com/worker:1.5': 0,
  })) {
    await search(words);
    expect([words, await tally()]).toEqual([words, expect.stringMatching(`^${found} of 2,001 instances`)]);
  }
});

test('a panel shows a patch with its line, and calls a default a default', async () => {
  await visit(`${url}#edge-10/worker/patched`);
  const [, replicas, tag, patch] = await page.locator('.panel tbody tr').allInnerTexts();
  expect(replicas).toMatch(/2, patched to 9\s+instance\S+patched.yaml:3\s+patch\S+patched.yaml:5$/);
  expect(tag).toMatch(/1.4.2\s+template default\D*v1\D*$/);
  expect(patch).toMatch(/^Deployment\/workers\/patched\s+spec.replicas\s+2 → 9\s+\S+patched.yaml:5$/);
});

test('a patched value shows in its row, and is found by its new text', async () => {
  await visit(url);
  await search('replicas=9 cluster=edge-10 name=patched');
  expect(await text('.rows tbody')).toContain('replicas=2→9');
});

test("a hold's reason and a wave's selector show without hovering", async () => {
  await visit(`${url}#edge-9/worker/w1`);
  expect(await text('.panel dl')).toMatch(/Wave\s+rest \(all the rest\).*Held\s+on v1: waits for the audit/s);
  expect(await text('#rollouts')).toMatch(/early.*ring=first.*edge-9\/worker\/w1 is held on v1: waits for the audit/s);
});

test('names sort by number', async () => {
  await visit(url);
  const upTo = (prefix, last) => Array.from({ length: last }, (_, at) => prefix + (at + 1));
  expect(await names()).toEqual(upTo('w', 50));
  expect(await page.locator('.grid th button').allInnerTexts()).toEqual(upTo('edge-', 19));
  expect((await page.locator('[name=cluster] option').allInnerTexts()).slice(1)).toEqual(upTo('edge-', 20));
  expect(await text('#plan article:has-text("Unmanaged:")')).toMatch(/\/w1\s+\S+\/w2\s/);
});

test('a phone has the verdict and the search on its first screen, and rows that fit', async () => {
  await page.setViewportSize({ width: 390, height: 700 });
  await visit(url);
  for (const selector of ['.verdict', '[type=search]', '.rows tbody tr']) {
    expect(await bottomOf(selector)).toBeLessThan(700);
  }
  expect(await text('.rows tbody tr >> nth=0')).toMatch(/w1\s+edge-1\s+worker\s+workers\s+rest\s+v1\s+queue=q1/);
  await click('Hazards: 1');
  expect(await bottomOf('#plan .line:has-text("scaled to zero")')).toBeLessThan(700);
  const overflowOf = (selector) => page.locator(selector).evaluate((it) => it.scrollWidth - it.clientWidth);
  await search('patched');
  await press('Enter');
  for (const selector of ['html', '.rows', 'dialog[open]', '.scroll.box >> nth=0']) {
    expect([selector, await overflowOf(selector)]).toEqual([selector, 0]);
  }
});
