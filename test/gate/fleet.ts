import { type Env, runCli } from '../support/run-cli';
import { type Files, tempProject } from '../support/temp-project';

const source = (settings: string) => `
import path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const values = z.object({
  claim: z.boolean().default(false),
  config: z.string().default('config'),
  text: z.string().default('a'),
  selector: z.string().optional(),
  objects: z.array(z.any()).default([]),
});
const render = (scope, { name, values }) => {
  const add = (object) => new ApiObject(scope, String(scope.node.children.length), object);
  add({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: name + '-' + values.config }, data: { text: values.text } });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  if (values.claim) add({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec });
  if (values.selector) {
    const labels = { name, group: values.selector };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'app:1' }] } };
    add({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: { selector: { matchLabels: labels }, template } });
  }
  values.objects.forEach(add);
};
const t = defineTemplate({ name: 't', namespace: 't', values, render });
const other = defineTemplate({ name: 'other', namespace: 'other', values, render });
export default defineFleet({ name: 'acme', root: path.join(__dirname, '..'), templates: [t, other], ${settings} });
`;

/** Entries named i0, i1 and so on. */
export const entries = (amount: number, values = {}, more = {}) =>
  Array.from({ length: amount }, (_, index) => ({ name: `i${index}`, values, ...more }));

/** A synthesized and committed fleet. `lists` has the entries of `<cluster>/<template>`. */
export async function gatedFleet(lists: Record<string, object[]>, settings = '', files: Files = {}, env: Env = {}) {
  const project = tempProject({ 'clusters/index.ts': source(settings), ...files });
  const cli = (args: string[], more: Env = {}) => runCli(args, { cwd: project.root, env: { ...env, ...more } });
  const fleet = {
    project,
    cli,
    set(changed: Record<string, object[]>) {
      for (const [place, list] of Object.entries(changed)) {
        const cluster = place.split('/')[0];
        project.write({
          [`clusters/${cluster}/cluster.yaml`]: `labels: { env: ${cluster.split('-')[0]} }\n`,
          [`clusters/${place}.yaml`]: `${JSON.stringify(list)}\n`,
        });
      }
    },
    async passes(...args: string[]) {
      const result = await cli(args);
      expect(result).toEqual({ ...result, code: 0 });
      return result.stdout;
    },
    /** Expects exit code 3 with no file changed, and gives the messages. */
    async refuses(...args: string[]) {
      const before = { ...project.tree('dist'), ...project.tree('clusters') };
      const result = await cli(args);
      expect(result).toEqual({ ...result, code: 3 });
      expect({ ...project.tree('dist'), ...project.tree('clusters') }).toEqual(before);
      return result.stderr;
    },
    /** Gets the sources into a commit past the gate, as someone with a flag would. */
    async force(message?: string) {
      await fleet.passes(
        'synth',
        '--allow-delete=**',
        '--allow-data-loss=**',
        '--allow-hazard=**',
        '--allow-unstaged=**',
      );
      return project.commit(message);
    },
  };
  fleet.set(lists);
  await fleet.force('Start');
  project.git('tag', 'base');
  return fleet;
}
