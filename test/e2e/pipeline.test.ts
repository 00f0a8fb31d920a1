import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import pipeline from '../../apps/pipeline';
import { chartValuesOf, type PipelineValues } from '../../apps/pipeline/chart-values';
import {
  makeTempFolder,
  objectsBelow,
  REPO_ROOT,
  removeFolder,
  runTool,
  startCluster,
  type TestCluster,
} from './support';

const folder = makeTempFolder('pipeline');
let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.kubectl(['create', 'namespace', 'pipeline']);
});
afterAll(async () => {
  await cluster?.stop();
  removeFolder(folder);
});

const OURS_OR_HELMS =
  /^argocd\.argoproj\.io\/sync-options$|^(cdk8s-fleet\/|meta\.helm\.sh\/|app\.kubernetes\.io\/managed-by$)/;
const others = (map = {}) => Object.entries(map).filter(([key]) => !OURS_OR_HELMS.test(key));

/** All but Helm's records of its releases, without what the server assigns afresh to each object. */
async function stored(kinds: string) {
  const { stdout } = await cluster.kubectl([
    'get',
    kinds,
    '--namespace=pipeline',
    '--selector=owner!=helm',
    '--output=json',
  ]);
  return JSON.parse(stdout).items.map(({ metadata, status: _, ...rest }) => ({
    ...rest,
    spec: { ...rest.spec, clusterIP: undefined, clusterIPs: undefined },
    metadata: { name: metadata.name, labels: others(metadata.labels), annotations: others(metadata.annotations) },
  }));
}

test.each(['data-staging', 'data-prod'])('dist/%s holds the objects that helm install creates', async (name) => {
  const kinds = 'deployments,services,configmaps,secrets,serviceaccounts,jobs,pods';
  const entry = parse(fs.readFileSync(path.join(REPO_ROOT, 'clusters', name, 'pipeline/cdc.yaml'), 'utf8'));
  const charts = chartValuesOf(pipeline.values.parse(entry.values) as PipelineValues);
  const env = { ...cluster.env, HELM_CACHE_HOME: folder, HELM_CONFIG_HOME: folder };
  for (const [chart, values] of Object.entries(charts)) {
    const args = [
      'install',
      `cdc-${chart}`,
      path.join(REPO_ROOT, 'apps/pipeline/charts', chart),
      '--namespace=pipeline',
    ];
    await runTool('helm', [...args, '--values=-'], { env, input: JSON.stringify(values) });
  }
  const installed = await stored(kinds);
  await cluster.kubectl(['delete', kinds, '--all', '--namespace=pipeline']);
  expect(await stored(kinds)).toEqual([]);

  const ours = objectsBelow(path.join(REPO_ROOT, 'dist', name, 'pipeline'));
  for (const object of ours) expect(await cluster.apply(object)).toMatchObject({ status: 201 });
  const applied = await stored(kinds);
  await cluster.kubectl(['delete', kinds, '--all', '--namespace=pipeline']);

  expect(applied).toEqual(installed);
  expect(installed).toHaveLength(ours.length);
  expect(Object.keys(installed.find((it) => it.metadata.name.endsWith('-connectors')).data)).toHaveLength(5);
});
