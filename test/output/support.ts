import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { z } from 'zod';
import { defineCluster } from '../../lib/config/cluster';
import { defineFleet } from '../../lib/config/fleet';
import { defineTemplate } from '../../lib/config/template';
import { FleetError } from '../../lib/core/errors';
import { checkProject } from '../../lib/fleet/check';
import { synthFleet } from '../../lib/fleet/synth-fleet';

const values = z.object({ text: z.string().default('a'), claim: z.boolean().default(false) });

function render(scope, { name, values }) {
  new ApiObject(scope, 'config', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { t: values.text } });
  if (!values.claim) return;
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  new ApiObject(scope, 'claim', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec });
}

export const app = defineTemplate({ name: 'app', namespace: 'apps', values, render });
export const tenant = defineTemplate({
  name: 'tenant',
  namespace: ({ name }) => name,
  namespacePolicy: 'prune',
  values,
  render,
});

export const apps = (amount) => Array.from({ length: amount }, (_, index) => app.instance(`i${index}`, {}));

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
});

/** A project in a subfolder, with a space in its path. `lists` maps each cluster to its instances. */
export function project(guard = undefined) {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), 'fleet-'));
  folders.push(top);
  const root = path.join(top, 'my fleet');
  fs.mkdirSync(root);
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: top, stdio: 'pipe' }).toString();
  const fleet = (lists) =>
    defineFleet({
      name: 'acme',
      root,
      guard,
      templates: [app, tenant],
      clusters: Object.keys(lists).map((name) => defineCluster({ name, instances: lists[name] })),
    });
  const dist = (file = '') => path.join(root, 'dist', file);
  return {
    top,
    root,
    git,
    dist,
    fleet,
    synth: (lists, options = {}) => synthFleet(fleet(lists), options),
    check: (lists, options = {}) => checkProject({ fleet: fleet(lists), root }, options),
    commit(message = 'Change') {
      if (!fs.existsSync(path.join(top, '.git'))) git('init', '-q');
      fs.writeFileSync(path.join(top, '.gitignore'), '.fleet\n');
      git('add', '-A');
      git('commit', '-q', '--allow-empty', '-m', message);
    },
    /** Every entry of dist/, with each file's text and inode. */
    state: () =>
      fs
        .readdirSync(dist(), { recursive: true, encoding: 'utf8' })
        .sort()
        .map((file) => {
          const stat = fs.lstatSync(dist(file));
          return stat.isFile() ? [file, stat.ino, stat.mtimeMs, fs.readFileSync(dist(file), 'utf8')] : [file];
        }),
  };
}

export function failure(work) {
  try {
    work();
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return thrown;
    throw thrown;
  }
  throw new Error('it did not fail');
}

export function refusal(work) {
  const thrown = failure(work);
  expect({ refused: thrown.refused, message: thrown.message }).toMatchObject({ refused: true });
  return thrown.message;
}
