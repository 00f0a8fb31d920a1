import { runCli, type TempProject, tempProject } from '../support';
import { entries, gatedFleet } from './fleet';

const TEMPLATE = `
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

const image = 'web';

const env = { MODE: 'a' };

export default defineTemplate({
  name: 'web',
  values: z.object({ replicas: z.int(), tag: z.string(), size: z.object({ cpu: z.string(), memory: z.string() }) }),
  render(scope, { values: { replicas, tag, size } }) {
    const resources = { requests: { cpu: size.cpu }, limits: { memory: size.memory } };
    new TemplatedDeployment(scope, 'main', { image: image + ':' + tag, replicas, env, resources });
  },
});
`;
const FLEET = `
import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [web] });
`;
const ENTRY = 'clusters/a/web/shop.yaml';

/** Makes one change on `main` and the other on a branch, and leaves the branch checked out. */
async function diverge(project: TempProject, onMain: () => unknown, onBranch: () => unknown) {
  project.git('branch', 'work');
  await onMain();
  project.commit();
  project.git('switch', '--quiet', 'work');
  await onBranch();
  project.commit();
}

async function webFleet(first: string[]) {
  const project = tempProject({
    'apps/web/index.ts': TEMPLATE,
    'clusters/index.ts': FLEET,
    'clusters/a/cluster.yaml': 'labels: {}\n',
    [ENTRY]: 'values:\n  replicas: 1\n\n  tag: t1\n  size:\n    cpu: 100m\n\n    memory: 1Gi\n',
  });
  async function run(code: number, ...args: string[]) {
    const result = await runCli(args, { cwd: project.root });
    expect(result).toEqual({ ...result, code });
    return result.stderr + result.stdout;
  }
  await run(0, ...first);
  project.commit();
  return { project, run };
}

test('branches that change different values of one instance merge into what a synth writes', async () => {
  const { project, run } = await webFleet(['synth']);
  await diverge(
    project,
    () => project.edit(ENTRY, 't1', 't2').edit(ENTRY, '100m', '200m') && run(0, 'synth'),
    () => project.edit(ENTRY, 'replicas: 1', 'replicas: 2').edit(ENTRY, '1Gi', '2Gi') && run(0, 'synth'),
  );
  project.git('merge', '--quiet', '--no-edit', 'main');
  await run(0, 'check');
});

test('two branches that each made v2 follow the hint, and get a v3 with both edits', async () => {
  const { project, run } = await webFleet(['release', 'web']);
  const release = (from, to) => () => project.edit('apps/web/index.ts', from, to) && run(0, 'release', 'web');
  await diverge(project, release("image = 'web'", "image = 'site'"), release("MODE: 'a'", "MODE: 'b'"));
  expect(() => project.git('merge', 'main')).toThrow();
  const [, restore] = /"git (restore [^"]*)"/.exec(await run(1, 'release', 'web'));
  project.git(...restore.replace('origin/', '').split(' '));
  expect(await run(0, 'release', 'web')).toContain('v3');
  project.commit();
  expect(project.git('diff', 'main', '--', 'apps/web/releases/v2')).toBe('');
  await run(0, 'promote', 'web', '--offline');
  expect(project.read('dist/a/web/shop.yaml')).toMatch(/value: b\n[\s\S]*image: site:t1/);
});

describe('a conflict in a generated file', () => {
  async function conflicted(operation: string[], style = 'merge') {
    const fleet = await gatedFleet({ 'a/t': entries(1), 'a/other': entries(8) });
    const change = (lists) => () => {
      fleet.set(lists);
      return fleet.force();
    };
    await diverge(
      fleet.project,
      change({ 'a/t': entries(1, { text: 'main', claim: true }), 'a/other': entries(1) }),
      change({ 'a/t': entries(1, { text: 'work' }) }),
    );
    expect(() => fleet.project.git('-c', `merge.conflictStyle=${style}`, ...operation)).toThrow();
    expect(fleet.project.read('dist/a/t/i0.yaml')).toContain('\n<<<<<<< ');
    return fleet;
  }

  test.each([
    ['merge', 'diff3'],
    ['rebase', 'merge'],
  ])('is repaired in a %s, and judged against both parents', async (operation, style) => {
    const fleet = await conflicted([operation, 'main'], style);
    fleet.set({ 'a/t': entries(1, { text: 'work' }) });
    const refusal = await fleet.refuses('synth');
    expect(refusal).toContain("--allow-data-loss 'a/t/i0:PersistentVolumeClaim'");
    expect(refusal).not.toContain('a/other');
    fleet.project.git('checkout', 'work', '--', 'dist/a/t');
    await fleet.refuses('synth');
    fleet.set({ 'a/t': entries(1, { text: 'work', claim: true }) });
    await fleet.passes('synth');
    await fleet.passes('check');
  });

  test('is repaired after its marks were committed, and both sides count', async () => {
    const fleet = await conflicted(['merge', 'main']);
    fleet.set({ 'a/t': entries(1, { text: 'work' }) });
    fleet.project.commit();
    expect(await fleet.cli(['check'])).toMatchObject({ code: 2 });
    await fleet.refuses('synth');
    fleet.set({ 'a/t': entries(1, { text: 'work', claim: true }) });
    await fleet.passes('synth');
    await fleet.passes('check', '--base', 'HEAD');
  });
});
