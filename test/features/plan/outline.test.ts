import { planLines, planMarkdown } from '../../../lib/features/plan';
import { synthesized } from './support';

const object = (id, kind, rest = '', apiVersion = 'v1') =>
  `new ApiObject(scope, '${id}', { apiVersion: '${apiVersion}', kind: '${kind}', ${rest} });`;
const KEEP = "{ 'kustomize.toolkit.fluxcd.io/prune': 'disabled', 'argocd.argoproj.io/sync-options': 'Prune=false' }";
const claim = (annotations = '{}') =>
  object(
    'data',
    'PersistentVolumeClaim',
    `metadata: { annotations: ${annotations} }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }`,
  );
/** Like a chart: its version is in two labels of every object. */
const chart = (version) =>
  `for (let n = 0; n < 20; n++) new ApiObject(scope, 'c' + n, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { labels: { 'helm.sh/chart': n === 7 ? 'odd-${version}' : 'db-${version}', version: 'v${version}' } } });`;

const textOf = (plan, isFull = false) =>
  planLines(plan, isFull)
    .map((line) => line.map((span) => (typeof span === 'string' ? span : span[1])).join(''))
    .join('\n');
const titlesOf = (text) => text.match(/^[A-Z][\w ()]*(?=:)/gm);

describe('a change of every sort', () => {
  let plan;
  beforeAll(async () => {
    const project = await synthesized(
      { objects: chart('1') + object('account', 'ServiceAccount'), settings: "podLabels: { version: 'v1' }," },
      3,
    );
    project
      .change({ objects: chart('2'), settings: "podLabels: { version: 'v2' }," })
      .edit('clusters/index.ts', '1.4.2', '1.5.0');
    project.edit('clusters/eu/worker.csv', 'q-eu0,1', 'q-eu0,0').edit('clusters/us/worker.csv', 'us2,', 'us9,');
    plan = await project.plan();
  });

  test('has what matters first, in the text and in the Markdown', () => {
    const order = ['Gate', 'Hazards', 'Hazard (outage)', 'Removed', 'Objects removed', 'Restarts', 'Images', 'Added'];
    expect(titlesOf(textOf(plan, true))).toEqual([...order, 'Changed', 'Changed']);
    expect(planMarkdown(plan).match(/(?<=^\*\*)[^:]+/gm)).toEqual([...order, 'Changed', 'Changed']);
    expect(titlesOf(textOf(plan)).slice(0, 7)).toEqual(order.slice(0, 7));
    expect(textOf(plan)).toContain('image: example.com/worker:1.4.2 → example.com/worker:1.5.0');
    expect(plan.restarted).toEqual(['eu/worker/eu1', 'eu/worker/eu2', 'us/worker/us0', 'us/worker/us1']);
  });

  test('has one line for equal changes to labels, and another for the odd one', () => {
    expect(planMarkdown(plan)).toContain(
      [
        '```diff',
        '~ label helm.sh/chart of 19 objects: db-1 → db-2',
        '~ label version of 20 objects and 1 pod template: v1 → v2',
        '~ ConfigMap workers/<name>-c7 metadata.labels["helm.sh/chart"]: odd-1 → odd-2',
        '```',
      ].join('\n'),
    );
    expect(planMarkdown(plan)).toContain('spec.replicas: 1 → 0\n  and all that the largest group has');
    expect(textOf(plan, true)).toMatch(/version of 20 objects.*\n +in ConfigMap workers\/<name>-c0, .*-c19/);
  });
});

test('an image is found in a custom resource and in a new container, and not in a ConfigMap', async () => {
  const parts = (tag, settings = '') => ({
    objects: object(
      'db',
      'Database',
      `spec: { image: { tag: '${tag}' }, imagePullPolicy: '${tag}' }`,
      'example.com/v1',
    ),
    config: `image: '${tag}'`,
    settings,
  });
  const project = await synthesized(parts('a'), 1);
  const sidecar = "sidecars: [{ name: 'proxy', image: 'proxy:1', args: ['x'.repeat(200)] }],";
  const plan = await project.change(parts('b', sidecar)).plan();
  expect(plan.topics.images.flatMap(({ changes }) => changes.map(({ path }) => path))).toEqual([
    'spec.image.tag',
    'spec.template.spec.containers[name=proxy]',
  ]);
  expect(textOf(plan)).toContain('containers[name=proxy]: {"image":"proxy:1"');
});

describe('the plan says what the cluster does', () => {
  test('when it leaves the fleet: nothing is removed, and no data is lost', async () => {
    const project = await synthesized({ objects: claim() }, 1);
    const plan = await project.remove('clusters/us').plan();
    expect(plan).toMatchObject({ removed: ['us/worker/us0'], hazards: [] });
    expect(textOf(plan)).toContain('0 removed, 1 unmanaged, leaving 1 instance on 1 cluster.');
    expect(titlesOf(textOf(plan))).toEqual(['Gate', 'Hazards', 'Unmanaged', 'Restarts']);
    expect(textOf(plan)).toContain('each object keeps running, unmanaged, since its cluster leaves the fleet');
  });

  test('with what is protected from pruning: it stays, unless its Namespace is deleted', async () => {
    const project = await synthesized({ objects: claim(KEEP) }, 1);
    const plan = await project.change({}).remove('clusters/us/worker.csv').plan();
    expect(plan.removals).toEqual([
      { instance: 'us/_fleet/namespace-workers', fate: 'protected', kinds: ['Namespace'] },
      { instance: 'us/worker/us0', fate: 'deleted', kinds: ['ConfigMap', 'Deployment'] },
      { instance: 'us/worker/us0', fate: 'protected', kinds: ['PersistentVolumeClaim'] },
    ]);
    expect(textOf(plan, true)).toContain('~ PersistentVolumeClaim workers/eu0-data stays in the cluster');

    project.edit('dist/us/_fleet/namespace-workers.yaml', 'prune: disabled', 'prune: enabled');
    expect((await project.plan()).removals.map(({ fate }) => fate)).toEqual(['deleted', 'deleted']);
  });
});

test('hand-written files show when they are added, changed or deleted, although no generated file changes', async () => {
  const map = (name, text = 'a') =>
    `---\n{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name}, namespace: b }, data: { k: ${text} } }\n`;
  const pod = (image) =>
    `---\n{ apiVersion: v1, kind: Pod, metadata: { name: p, namespace: b }, spec: { containers: [{ name: c, image: ${image} }] } }\n`;
  const project = await synthesized({}, 1);
  project.write({ 'dist/eu/gone.yaml': map('a'), 'dist/eu/edited.yaml': pod('one') + map('b') + map('c') });
  project.write({ 'dist/eu/same.yaml': map('e') }).commit();
  project.remove('dist/eu/gone.yaml');
  project.write({ 'dist/eu/edited.yaml': pod('two') + map('b', 'z'), 'dist/us/new.yaml': map('d') });
  for (const flags of [[], ['--base', 'HEAD']]) {
    const plan = await project.plan(...flags);
    expect(plan).toMatchObject({
      upToDate: false,
      shared: { added: ['us/_fleet/new'], changed: ['eu/_fleet/edited'], removed: ['eu/_fleet/gone'] },
      restarted: ['eu/_fleet/edited'],
    });
    expect(planMarkdown(plan).match(/^[-+~] .*/gm)).toEqual([
      '- eu/_fleet/gone (ConfigMap)',
      '- ConfigMap b/c',
      '~ Pod b/p spec.containers[name=c].image: one → two',
      '+ us/_fleet/new',
      '~ ConfigMap b/b data.k: a → z',
      '+ ConfigMap b/d {"data":{"k":"a"}}',
    ]);
  }
});

test('a renamed hand-written file deletes no object', async () => {
  const text = '{ apiVersion: v1, kind: ConfigMap, metadata: { name: a, namespace: b } }';
  const project = await synthesized({}, 1);
  project.write({ 'dist/eu/old.yaml': text }).commit();
  const plan = await project.remove('dist/eu/old.yaml').write({ 'dist/eu/new.yaml': text }).plan();
  expect(textOf(plan)).toMatch(/- eu\/_fleet\/old \(only the file\).*ConfigMap b\/a moves here/s);
});

test('a placeholder for many different edits does not hide the odd one', async () => {
  const project = await synthesized({}, 1);
  const list = (tagOf) => ({
    'clusters/eu/worker.csv': `name,queue,tag\n${Array.from({ length: 21 }, (_, n) => `w${n},q,${tagOf(n)}\n`).join('')}`,
  });
  await project.write(list(() => 'old')).cli('synth');
  const plan = await project.write(list((n) => (n === 20 ? 'latest' : `v${n % 10}`))).plan();
  expect(textOf(plan)).toMatch(/worker:<values.tag>\n +11 new values, the rarest first: example.com\/worker:latest, /);
});

describe('a shortened plan', () => {
  let plan;
  beforeAll(async () => {
    const project = await synthesized({}, 1);
    const pod = `{ restartPolicy: 'Never', containers: [{ name: 'm', image: 'migrate:9', args: ['${'x'.repeat(100)}', 'drop'] }] }`;
    const objects = object('job', 'Job', `spec: { template: { spec: ${pod} } }`, 'batch/v1');
    plan = await project.change({ objects }).plan();
  });
  const change = (path, after) => ({ kind: 'Pod', object: 'Pod/a/b', path, action: 'changed', before: 'x', after });
  const groups = (changes) => changes.map((own, n) => ({ instances: [`eu/worker/w${n}`], changes: own }));
  const withTopics = (topics, rest = {}) => ({
    ...plan,
    ...rest,
    topics: { removals: [], images: [], others: [], ...topics },
  });

  test("names a new object's images, and says that its text is cut short", () => {
    expect(textOf(plan)).toMatch(
      /Images: .*\n {2}\+ Job workers\/<name>-job \(migrate:9\) .*…\nSome text is cut short/,
    );
    expect(textOf(plan, true)).not.toContain('cut short');
    expect(planMarkdown(plan)).toContain('"drop"');
  });

  test('names the fields that it leaves out, the rarest first', () => {
    const variables = Array.from({ length: 40 }, (_, n) =>
      change(`spec.containers[name=a].env[name=E${n}].value`, 'y'),
    );
    const odd = change('spec.containers[name=a].securityContext.privileged', true);
    const text = textOf(withTopics({ others: groups([[...variables, odd]]) }));
    expect(text).toMatch(/more lines: securityContext.privileged, env.value\n/);
  });

  test.each([
    ['groups', (n) => `c${n}`],
    ['variants', () => 'c'],
  ])('names the images of the %s that it leaves out', (_, container) => {
    const tags = ['1', '2', '3', '4', 'latest', '6', '7', '8', '9'];
    const images = groups(tags.map((tag, n) => [change(`spec.containers[name=${container(n)}].image`, `a:${tag}`)]));
    expect(textOf(withTopics({ images }))).toMatch(/(left out \(|the others: ).*a:latest/);
  });

  test('shows the main change when other sections fill the screen', () => {
    const hazard = (field) => ({ type: 'outage', instance: 'eu/worker/a', object: 'Pod/a/b', field, message: 'm' });
    const others = groups(['a', 'b', 'c'].map((key) => [1, 2, 3].map((n) => change(`spec.${key}${n}`, 'y'))));
    const rest = { hazards: ['a', 'b', 'c', 'd', 'e'].map(hazard), added: ['eu/worker/new'] };
    expect(textOf(withTopics({ others }, rest))).toMatch(
      /spec.a1: x → y.*2 more groups of changes are left out \(spec.b1/s,
    );
  });
});
