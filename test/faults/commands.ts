import * as fs from 'node:fs';
import * as path from 'node:path';
import { discovering, sveltos } from '../features/discover/support';
import { tempProject } from '../support';

const TEMPLATE = `
import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  values: z.object({ size: z.int().default(1) }),
  render(scope, { values }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { size: String(values.size), edition: 'one' } });
  },
});
`;

const FLEET = `
import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web],
  waves: [{ name: 'first', where: 'env=test' }, { name: 'rest' }],
  discovery: [{ name: 'hub', from: 'sveltos', context: 'mgmt' }],
});
`;

/** Every command that writes, as a command line that has work to do in `busyProject()`. */
export const WRITERS = {
  synth: 'synth',
  add: 'add eu/web/new --set size=2',
  set: 'set eu/web/a size=2',
  remove: 'remove eu/web/a',
  move: 'move eu/web/a us',
  expire: 'expire',
  discover: 'discover',
  release: 'release web',
  prune: 'release web --prune',
  promote: 'promote web --offline',
  rollback: 'rollback web',
  hold: 'hold eu/web/a',
  import: 'import old/shop.yaml --template shop --cluster eu',
  schemas: 'schemas',
  report: 'report',
};

/** With what a shell, a URL, a glob and git's path quoting each treat as special. */
export const ODD_FOLDER = "Größe [1] #2 100%/my fleet's 艦隊";

/** A committed project in the middle of a rollout, with a `dist/` that lacks one change and one removal. */
export async function busyProject() {
  const { p, serve, cli } = discovering('', {
    'clusters/index.ts': FLEET,
    'apps/web/index.ts': TEMPLATE,
    'clusters/eu/cluster.yaml': 'labels: { env: test }\n',
    'clusters/eu/web.yaml': '# Ours.\n- name: a\n- name: b\n- name: past\n  expiresAt: 2020-01-01\n',
    'clusters/us/cluster.yaml': 'labels: { env: prod }\n',
    'clusters/us/web.csv': 'name,size\nc,1\nd,1\n',
    'old/shop.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shop, namespace: shop }\ndata: { a: b }\n',
    'schemas/cluster.json': '{}\n',
  });
  serve('mgmt', sveltos('edge'));
  const run = (line: string | string[], cwd = p.root) =>
    cli(...(typeof line === 'string' ? line.split(' ') : line), '--cwd', cwd);
  const must = async (line: string | string[], cwd?: string) => {
    const result = await run(line, cwd);
    expect({ line, ...result }).toMatchObject({ code: 0 });
    return result.stdout;
  };
  const edition = (name: string) => p.edit('apps/web/index.ts', /edition: '\w+'/, `edition: '${name}'`);
  await must('release web');
  // No wave ever runs v2, so it can be pruned.
  for (const name of ['two', 'three']) {
    edition(name);
    await must('release web');
  }
  await must(WRITERS.promote);
  p.commit();
  edition('four').write({ 'clusters/us/web.csv': 'name,size\nc,2\n' });

  const saved = tempProject().path('saved');
  const names = () => fs.readdirSync(p.root).filter((name) => !['.git', 'node_modules'].includes(name));
  for (const name of names()) fs.cpSync(p.path(name), path.join(saved, name), { recursive: true });
  function reset() {
    for (const name of names()) p.remove(name);
    fs.cpSync(saved, p.root, { recursive: true });
  }
  return { p, run, must, serve, reset };
}

export type BusyProject = Awaited<ReturnType<typeof busyProject>>;

/** The files that a person keeps: without working files, and with the clock's readings blanked. */
export function keptFiles(p: BusyProject['p'], folder = '.') {
  const kept = Object.entries(p.tree(folder))
    .map(([file, text]) => [path.posix.relative(folder, file), text])
    .filter(([file]) => !file.startsWith('.fleet/'));
  const timeless = (file: string, text: string) =>
    file.endsWith('.html') ? text.slice(-8) : text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME');
  return Object.fromEntries(kept.map(([file, text]) => [file, timeless(file, text)]));
}

/** Exit code 1, and words that are ours. */
export function expectClearFailure(result: { code: number; stderr: string }, cause: RegExp) {
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
  expect(result.stderr).not.toMatch(/^ {4}at |FLEET_DEBUG/m);
}
