import { type Contender, writeSource } from '../contender';
import type { ClusterList, WorkerEntry } from '../workload';
import { createProject, fleetCommand } from './project';

/** `cdk8s-fleet synth` on a project that lists each cluster's instances in a TypeScript file. */
export const fleetFromTypeScript: Contender = {
  name: 'TypeScript lists',
  processes: 1,
  prepare(folder, workload) {
    for (const cluster of workload) writeSource(folder, `clusters/${cluster.name}/index.ts`, clusterSource(cluster));
    createProject(folder, {
      imports: workload.map(({ name }, index) => `import cluster${index} from './${name}';`),
      clusters: workload.map((_, index) => `cluster${index}`),
    });
    return [fleetCommand('synth')];
  },
};

export const fleetFromCsv = fleetFromFiles('CSV lists', (workers) => ({
  'worker.csv': `name,queue,replicas\n${workers.map((it) => `${it.name},${it.queue},${it.replicas}\n`).join('')}`,
}));

export const fleetFromJson = fleetFromFiles('JSON lists', (workers) => {
  const entries = workers.map(({ name, ...values }) => ({ name, values }));
  return { 'worker.json': JSON.stringify(entries, null, 2) };
});

export const fleetFromYaml = fleetFromFiles('YAML lists', (workers) => ({
  'worker.yaml': workers.map((it) => `- name: ${it.name}\n${yamlValues(it, '  ')}`).join(''),
}));

export const fleetFromInstanceFiles = fleetFromFiles('one-instance files', (workers) =>
  Object.fromEntries(workers.map((it) => [`worker/${it.name}.yaml`, yamlValues(it, '')])),
);

/** A synth of a project whose instances are in data files, by their paths in the cluster's folder. */
function fleetFromFiles(name: string, filesOf: (workers: readonly WorkerEntry[]) => Record<string, string>): Contender {
  return {
    name,
    processes: 1,
    prepare(folder, workload) {
      for (const cluster of workload) {
        for (const [file, text] of Object.entries(filesOf(cluster.workers))) {
          writeSource(folder, `clusters/${cluster.name}/${file}`, text);
        }
      }
      createProject(folder, { clusters: workload.map((it) => `defineCluster({ name: '${it.name}' })`) });
      return [fleetCommand('synth')];
    },
  };
}

function yamlValues({ queue, replicas }: WorkerEntry, indent: string): string {
  return `${indent}values:\n${indent}  queue: ${queue}\n${indent}  replicas: ${replicas}\n`;
}

function clusterSource({ name, workers }: ClusterList): string {
  const entries = workers.map(
    (it) => `    worker.instance('${it.name}', { values: { queue: '${it.queue}', replicas: ${it.replicas} } }),`,
  );
  return `import { defineCluster } from 'cdk8s-fleet';
import worker from '../../apps/worker';

export default defineCluster({
  name: '${name}',
  instances: [
${entries.join('\n')}
  ],
});
`;
}
