import { pathToFileURL } from 'node:url';
import { plan } from 'cdk8s-fleet';
import { planMarkdown } from '../../../lib/features/plan';
import { runCli, tempProject } from '../../support';
import { synthesized } from './support';

const lineCount = (text: string) => text.trimEnd().split('\n').length;

test('it exits with 0, or with 2 for differences when asked, and writes nothing', async () => {
  const project = await synthesized();
  expect(await project.cli('plan', '--exit-code')).toEqual({
    code: 0,
    stdout: 'Plan against dist/: no changes in 12 instances on 2 clusters.\n\nGate: passes\nHazards: none\n',
    stderr: '',
  });
  const before = project.edit('clusters/index.ts', '1.4.2', '1.5.0').tree();
  expect((await project.cli('plan')).code).toBe(0);
  expect((await project.cli('plan', '--exit-code')).code).toBe(2);
  expect(await plan({ cwd: project.root })).toEqual(await project.plan());
  expect((await runCli(['plan'], { cwd: project.root, isTTY: true })).stdout).toContain('\x1b[33m~ Deployment');
  expect(project.tree()).toEqual(before);
});

test('--base compares with a commit, and says what is wrong with a bad one', async () => {
  const project = await synthesized();
  expect((await project.cli('plan', '--base', 'main')).stderr).toContain('not in a git repository');
  const first = project.commit();
  await project.edit('clusters/index.ts', '1.4.2', '1.5.0').cli('synth');
  project.commit();
  expect((await project.plan()).upToDate).toBe(true);
  expect(await project.plan('--base', first)).toMatchObject({ base: first, restarts: 12 });

  const clone = tempProject();
  clone.git('init', '--quiet');
  clone.git('fetch', '--quiet', '--depth=1', pathToFileURL(project.root).href, 'main');
  clone.git('checkout', '--quiet', '--force', 'FETCH_HEAD');
  for (const [cwd, args, message] of [
    [project.root, ['--base', 'nope'], '"nope" names no commit'],
    [clone.root, ['--base', first], 'not in this shallow clone'],
    [project.root, ['--format', 'html'], 'no format "html"'],
  ] as const) {
    expect(await runCli(['plan', ...args], { cwd })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  }
});

test("the gate's verdict is shown with an approval that works", async () => {
  const project = await synthesized();
  project.commit();
  project.remove('clusters/us');
  const { code, stdout } = await project.cli('plan');
  expect(code).toBe(0);
  expect(stdout).toContain('~ worker: 6 instances on 1 cluster (ConfigMap, Deployment)');
  expect(stdout).toContain('Gate: refuses this change\n  ! the cluster "us" would leave the fleet');
  const flags = (await project.plan()).guard.approve.flatMap((glob) => ['--allow-delete', glob]);
  expect((await project.plan(...flags)).guard.refused).toBe(false);
  expect((await project.remove('dist').plan()).guard.refused).toBe(true);
  expect((await project.plan('--base', 'main')).guard.refused).toBe(true);
  project.commit('Retire us\n\nAllow-Delete: us/*/*');
  expect((await project.plan('--base', 'main~1')).guard.refused).toBe(false);
});

test('a hazard names its instance and its line, and the views group it', async () => {
  const project = await synthesized();
  const { hazards } = await project.change({ settings: 'selector: { app: name },' }).plan();
  expect(hazards[1]).toMatchObject({
    type: 'immutable-field',
    instance: 'eu/worker/eu1',
    object: 'Deployment/workers/eu1',
    field: expect.stringContaining('spec.selector'),
    file: 'clusters/eu/worker.csv',
    line: 3,
  });
  const { stdout } = await project.cli('plan');
  expect(stdout.match(/^Hazard \(immutable-field\).*/gm)).toEqual([
    expect.stringContaining('12 instances on 2 clusters'),
  ]);
});

test('the text keeps to 30 lines, with the odd one in it, unless it is asked for in full', async () => {
  const project = await synthesized({}, 100);
  const many = "...Object.fromEntries(Array.from({ length: 40 }, (_, n) => ['V' + n, n]))";
  project.change({ env: `${many}, ID: btoa(name)` }).edit('clusters/us/worker.csv', 'q-us50,3', 'q-us50,70');
  const { stdout } = await project.cli('plan');
  expect(lineCount(stdout)).toBeLessThanOrEqual(30);
  expect(stdout).toContain('Changed in 199 ways at the same fields');
  expect(stdout).toContain('spec.replicas: 3 → 70');
  expect(lineCount((await project.cli('plan', '--full')).stdout)).toBeGreaterThan(200 * 41);
});

test("Markdown keeps users' text in code, and fits a comment with its hazards and verdict whole", async () => {
  const project = await synthesized();
  const hostile = '```\n@everyone | <img src=x> `a`';
  project.change({ settings: 'selector: { app: name },', env: `X: ${JSON.stringify(hostile)}` }).remove('clusters/us');
  const result = await project.plan();
  const groups = Array.from({ length: 3000 }, (_, n) => ({
    instances: [`eu/worker/w${n}`],
    changes: [
      { kind: 'A', object: 'A/a', path: `f${n}`, action: 'changed' as const, diff: [`+${hostile}`, '-\x07'.repeat(9)] },
    ],
  }));
  const markdown = planMarkdown({
    ...result,
    base: '`@main`',
    topics: { ...result.topics, others: [...result.topics.others, ...groups] },
  });
  expect(markdown.length).toBeGreaterThan(60_000);
  expect(markdown.length).toBeLessThanOrEqual(65_536);
  expect(markdown).toContain('@everyone');
  const prose = markdown.replace(/^(`{3,})diff\n.*?\n\1$/gms, '').replace(/(`+)[^`].*?(?<!`)\1(?!`)/g, '');
  expect(prose).not.toMatch(/[@<|`]/);
  for (const part of ['Hazard (immutable-field)', 'Gate: refuses', 'more groups of changes are left out']) {
    expect(prose).toContain(part);
  }
});
