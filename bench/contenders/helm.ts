import path from 'node:path';
import { stringify } from 'yaml';
import { type Command, type Contender, toolPath, writeSource } from '../contender';

export const CHART = path.join(__dirname, '../chart');

/** `helm template` for each cluster, on a chart that ranges over the cluster's list. */
export const helm: Contender = {
  name: 'Helm',
  processes: 2,
  isSlowToRead: true,
  prepare: (folder, workload) =>
    workload.map(({ name, workers }) => helmTemplate(folder, name, 'workers', { workers, createNamespace: true })),
};

/** `helm template` for each instance, on the same chart. */
export const helmForEachInstance: Contender = {
  ...helm,
  name: 'Helm for each instance',
  prepare: (folder, workload) =>
    workload.flatMap(({ name, workers }) =>
      workers.map((it, index) => helmTemplate(folder, name, it.name, { workers: [it], createNamespace: index === 0 })),
    ),
};

function helmTemplate(folder: string, cluster: string, release: string, values: object): Command {
  const file = `${cluster}/${release}.yaml`;
  writeSource(folder, `values/${file}`, stringify({ cluster, ...values }));
  const args = ['template', release, CHART, '--values', `values/${file}`];
  return { program: toolPath('helm'), args, stdoutFile: `dist/${file}` };
}
