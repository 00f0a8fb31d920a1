// A fleet with every way in which one cluster's result depends on another's, and random edits to it.
import fc from 'fast-check';
import { type Files, type TempProject, tempProject } from '../../support';

export const NOW = '2030-01-01T00:00:00Z';

const template = (name: string, body: string, imports = '') => `
import { appendFileSync } from 'node:fs';
import { threadId } from 'node:worker_threads';
import { ApiObject } from 'cdk8s';
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
${imports}
const note = (id: string) => appendFileSync(__dirname + '/../../renders.log', threadId + ' ' + id + '\\n');
const data = (scope, data) => new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
export default defineTemplate({ name: '${name}', ${body} });
`;

const CRD = `{
  apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: 'gadgets.example.com' },
  spec: {
    group: 'example.com', scope: 'Namespaced', names: { kind: 'Gadget', plural: 'gadgets' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
}`;

const TEMPLATES = {
  worker: template(
    'worker',
    `values: z.object({ size: z.int().max(9).default(1) }),
    outputs: ({ values }) => ({ size: values.size }),
    render(scope, { id, values }) {
      note(id);
      const port = values.size % 2 === 1 ? 8080 : undefined;
      new TemplatedDeployment(scope, 'main', { image: 'registry.example.com/worker:1', replicas: values.size, port });
    }`,
  ),
  // It keeps its answer, as a template may for speed.
  board: template(
    'board',
    `values: z.object({ size: z.int().default(1) }),
    render(scope, { id, fleet }) {
      note(id);
      if (!answers.has(fleet)) answers.set(fleet, fleet.instances('worker').map((it) => it.id + '=' + it.values.size).join());
      data(scope, { workers: answers.get(fleet) });
    }`,
    'const answers = new WeakMap();',
  ),
  client: template(
    'client',
    `values: z.object({ size: z.int().default(1) }),
    render(scope, { id, ref, values }) {
      note(id);
      data(scope, { own: String(values.size), size: String(values.size > 2 ? ref(worker, 'a').size : 0) });
    }`,
    "import worker from '../worker';",
  ),
  operator: template(
    'operator',
    `values: z.object({ size: z.int().default(1) }), render(scope, { id }) { note(id); new ApiObject(scope, 'main', ${CRD}); }`,
  ),
  gadget: template(
    'gadget',
    `values: z.object({ size: z.int().default(1) }), exclusive: true,
    render(scope, { id }) { note(id); new ApiObject(scope, 'main', { apiVersion: 'example.com/v1', kind: 'Gadget' }); }`,
  ),
};
const NAMES = Object.keys(TEMPLATES);

export const clusterNames = (count: number) =>
  Array.from({ length: count }, (_, at) => `c${String(at).padStart(2, '0')}`);

/** The first cluster is the hub of the second and of the last. */
export function fleetFiles(clusters: string[]): Files {
  const settings = (at: number) =>
    at === 1 || at === clusters.length - 1 ? `delivery: { hub: ${clusters[0]} }\n` : '{}\n';
  return {
    '.gitignore': 'node_modules\n*.log\n/.fleet/*\n!/.fleet/helm\n',
    ...Object.fromEntries(Object.entries(TEMPLATES).map(([name, text]) => [`apps/${name}/index.ts`, text])),
    ...Object.fromEntries(clusters.map((name, at) => [`clusters/${name}/cluster.yaml`, settings(at)])),
    ...Object.fromEntries(
      clusters.map((name) => [`clusters/${name}/worker.csv`, 'name,size\na,1\nb,2\nc,7\nd,4\ne,5\n']),
    ),
    [`clusters/${clusters[2]}/board.csv`]: 'name\na\n',
    [`clusters/${clusters.at(-2)}/board.csv`]: 'name\na\n',
    [`clusters/${clusters[1]}/client.csv`]: 'name,size\na,1\nb,3\n',
    'clusters/index.ts': `
      import { defineFleet, definePolicy } from 'cdk8s-fleet';
      ${NAMES.map((name) => `import ${name} from '../apps/${name}';`).join('\n')}
      const object = ({ object }) => (object.spec.replicas > 6 ? 'too many replicas' : undefined);
      export default defineFleet({
        name: 'acme',
        root: __dirname + '/..',
        templates: [${NAMES}],
        policies: [definePolicy({ name: 'small', severity: 'warning', kinds: ['Deployment'], object })],
        delivery: { engine: 'argo', source: { git: { url: 'https://git.example.com/fleet' } }, split: 'template' },
        guard: { maxPerCluster: 1, maxPercent: 20 },
      });`,
  };
}

export const fleetProject = (clusters: string[]) => tempProject(fleetFiles(clusters));

/** Gives each worker whose size is 2 a chart. It needs helm. */
export function addChart(project: TempProject) {
  const release =
    "new (require('cdk8s-fleet').HelmChart)(scope, 'chart', { chart: __dirname + '/chart', values: { id } })";
  return project.edit('apps/worker/index.ts', 'const port', `if (values.size === 2) ${release};\nconst port`).write({
    'apps/worker/chart/Chart.yaml': 'apiVersion: v2\nname: note\nversion: 1.0.0\n',
    'apps/worker/chart/templates/note.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  id: {{ .Values.id }}\n',
  });
}

/** The thread and the id of each render since the last call. */
export function takeRenders(project: TempProject) {
  if (!project.exists('renders.log')) return [];
  const lines = project.read('renders.log').trim().split('\n');
  project.remove('renders.log');
  return lines.map((line) => ({ thread: Number(line.split(' ')[0]), id: line.split(' ')[1] as string }));
}

export const renderedClusters = (project: TempProject) =>
  [...new Set(takeRenders(project).map(({ id }) => id.split('/')[0]))].sort();

const anyTemplate = fc.constantFrom('worker', 'worker', 'worker', 'client', ...NAMES);
const anyName = fc.constantFrom('a', 'b', 'c', 'x');
const anySize = fc.integer({ min: 1, max: 10 });

/** A list saved by hand: some rows, perhaps with one that is wrong, or no file. */
export const anySave = (clusters: string[]) =>
  fc
    .record({
      cluster: fc.constantFrom(...clusters),
      template: anyTemplate,
      sizes: fc.array(anySize, { maxLength: 6, size: 'max' }),
      gap: fc.constantFrom('', '\n'),
    })
    .map(({ cluster, template, sizes, gap }) => {
      const rows = sizes.slice(0, template === 'worker' ? 6 : 2).map((size, at) => `${'abcdef'[at]},${size}\n`);
      const text = rows.length === 0 ? undefined : `name,size\n${gap}${rows.join('')}`;
      return { file: `clusters/${cluster}/${template}.csv`, text };
    });

export function save(project: TempProject, { file, text }: { file: string; text: string | undefined }) {
  if (text !== undefined) project.write({ [file]: text });
  else if (project.exists(file)) project.remove(file);
}

export function anyCommand(clusters: string[]) {
  const cluster = fc.constantFrom(...clusters);
  const id = (template = anyTemplate, name = anyName) =>
    fc.tuple(cluster, template, name).map((parts) => parts.join('/'));
  const present = id(fc.constant('worker'));
  return fc.oneof(
    fc
      .tuple(id(anyTemplate, fc.constantFrom('x', 'y')), anySize)
      .map(([id, size]) => ['add', id, '--set', `size=${size}`]),
    fc.tuple(present, anySize).map(([id, size]) => ['set', id, `size=${size}`]),
    fc.tuple(cluster, anySize).map(([name, size]) => ['set', `${name}/*/*`, `size=${size}`]),
    present.map((id) => ['remove', id]),
    fc.tuple(id(anyTemplate, fc.constant('x')), cluster).map(([id, to]) => ['move', id, to]),
  );
}

/** `count` values, the same for the same `FLEET_SEED`. `FLEET_RUNS` multiplies their number. */
export function sample<Value>(arbitrary: fc.Arbitrary<Value>, count: number) {
  const { FLEET_RUNS = '1', FLEET_SEED = '1' } = process.env;
  return fc.sample(arbitrary, { seed: Number(FLEET_SEED), numRuns: count * Number(FLEET_RUNS) });
}

/** What a command leaves in git's view. */
export const contentOf = (project: TempProject) => ({
  ...project.tree('clusters'),
  ...project.tree('dist'),
  ...project.tree('.fleet/helm'),
});
