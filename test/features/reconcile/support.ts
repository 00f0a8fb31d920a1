import { tempProject } from '../../support';
import type { Files } from '../../support/temp-project';

export const PAST = '2020-01-01T00:00:00Z';

/** Each source lists the names in `<source>.json`, and fails if that holds no list. */
export const fleetSource = (sources: string[] = [], more = '') => `
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineFleet, defineTemplate } from 'cdk8s-fleet';

const web = defineTemplate({ name: 'web', namespace: 'web', render(scope) {
  new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } });
} });
const root = path.join(__dirname, '..');
const discovery = ${JSON.stringify(sources)}.map((name) => ({ name, template: web, from: async () =>
  JSON.parse(fs.readFileSync(path.join(root, name + '.json'), 'utf8')).map((name) => ({ cluster: 'eu', name })) }));
export default defineFleet({ name: 'acme', root, templates: [web], discovery, ${more} });
`;

/** A bare remote, the clone that `reconcile` is given, and a colleague's. The project is in `folder` of each. */
export function remoteWith(files: Files, folder = '.') {
  const at = (some: Files) =>
    Object.fromEntries(Object.entries(some).map(([file, text]) => [`${folder}/${file}`, text]));
  const remote = tempProject();
  remote.git('init', '--quiet', '--bare', '--initial-branch=main');
  const colleague = tempProject(
    at({
      'clusters/index.ts': fleetSource(),
      'clusters/eu/cluster.yaml': '{}\n',
      '.gitignore': 'node_modules\n.fleet\n',
      ...files,
    }),
  );
  colleague.commit('Start');
  colleague.git('push', '--quiet', remote.root, 'main');
  const clone = tempProject();
  clone.git('init', '--quiet', '--initial-branch=main');
  clone.git('remote', 'add', 'origin', remote.root);
  clone.git('fetch', '--quiet');
  clone.git('reset', '--quiet', '--hard', 'origin/main');
  return {
    remote,
    clone,
    colleague,
    /** Pushes a commit as the colleague. */
    push(more: Files, message = 'A change of a colleague') {
      colleague.git('pull', '--quiet', '--ff-only', remote.root, 'main');
      colleague.write(at(more)).commit(message);
      colleague.git('push', '--quiet', remote.root, 'main');
    },
    subjects: () => remote.git('log', '--format=%s', 'main').split('\n'),
    filesIn: (below: string) => remote.git('ls-tree', '-r', '--name-only', 'main', below).split('\n').filter(Boolean),
  };
}
