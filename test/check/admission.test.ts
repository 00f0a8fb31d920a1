import { core, enforcing, pod, policy, quota, rules } from '../kubernetes/admission/world';
import { crdWith, gadget } from '../kubernetes/cel/gadget';
import { runCli, tempProject } from '../support';
import { fleetRendering } from './admission-fleet';

async function run(project, ...args) {
  const { code, stdout } = await runCli([...args, '--json'], { cwd: project.root });
  return { code, ...JSON.parse(stdout) };
}
const json = JSON.stringify;

test("a quota is summed over a namespace's instances, on each cluster by itself", async () => {
  const project = tempProject(
    fleetRendering({
      eu: { q: [quota('n', { pods: 1 })], a: [pod('n')], b: [pod('n', {}, {}, 'b')] },
      us: { q: [quota('n', { pods: 1 })], a: [pod('n')] },
    }),
  );
  expect(await run(project, 'synth')).toMatchObject({
    code: 1,
    problems: [{ instance: 'eu/app/b', object: 'Pod/n/b' }],
  });
});

test('what was saved for a cluster is checked against, and a missing part is an error', async () => {
  const files = {
    ...fleetRendering({ eu: { a: [pod('n')] }, us: { a: [pod('n')] } }),
    'admission/clusters/us.json': `\ufeff${json({ kubernetesVersion: '1.33', objects: ['namespace-1'] })}\r\n`,
  };
  const { problems } = await run(
    tempProject({ ...files, 'admission/objects/namespace-1.json': json([enforcing('n', 'restricted')]) }),
    'validate',
  );
  expect(new Set(problems.map(({ instance }) => instance))).toEqual(new Set(['us/app/a']));
  for (const damaged of [
    {},
    { 'admission/objects/namespace-1.json': '[{' },
    { 'admission/objects/namespace-1.json': '[1]' },
  ]) {
    expect(await run(tempProject({ ...files, ...damaged }), 'validate')).toMatchObject({
      code: 1,
      problems: [{ file: 'admission/objects/namespace-1.json' }],
    });
  }
});

test("an update that a CRD's rule refuses stops at the gate", async () => {
  const max = { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self >= oldSelf', message: 'may only grow' }] };
  const sources = (amount) =>
    fleetRendering({ eu: { a: [gadget({ max: amount })] } }, [crdWith({ type: 'object', properties: { max } })]);
  const project = tempProject(sources(3));
  expect(await run(project, 'synth')).toMatchObject({ code: 0 });
  project.write(sources(2));
  expect((await run(project, 'plan')).hazards).toMatchObject([
    { type: 'refused-update', field: 'spec.max', message: expect.stringContaining('may only grow') },
  ]);
  expect(await run(project, 'synth')).toMatchObject({ code: 3 });
  project.write(sources(4));
  expect(await run(project, 'synth')).toMatchObject({ code: 0 });
});

test('among paths, each overlay has its own quota, and all have the policies beside them', async () => {
  const documents = (...objects) => objects.map((object) => json(object)).join('\n---\n');
  const project = tempProject({
    'policies/p.yaml': documents(...policy('p', ['pods'], rules("object.metadata.name != 'b'"))),
    'overlays/eu/all.yaml': documents(quota('n', { pods: 1 }), pod('n')),
    'overlays/us/quota.yaml': documents(quota('n', { pods: 1 })),
    'overlays/us/pods/b.yaml': documents(pod('n', {}, {}, 'b')),
  });
  expect((await run(project, 'validate', 'policies', 'overlays')).problems).toMatchObject([
    { file: 'overlays/us/pods/b.yaml', message: expect.stringContaining('denies') },
  ]);
});

test('an update that a saved policy denies stops at the gate, even if it drops the label that selects it', async () => {
  const frozen = policy('frozen', ['configmaps'], rules('oldObject == null || object.data == oldObject.data'), {
    matchResources: { objectSelector: { matchLabels: { frozen: 'yes' } } },
  });
  const sources = (key, labels) =>
    fleetRendering({
      eu: { a: [core('ConfigMap', 'a', 'n', { metadata: { name: 'a', namespace: 'n', labels }, data: { key } })] },
    });
  const project = tempProject({
    ...sources('1', { frozen: 'yes' }),
    'admission/clusters/eu.json': json({ kubernetesVersion: '1.34', objects: ['frozen'] }),
    'admission/objects/frozen.json': json(frozen),
  });
  expect(await run(project, 'synth')).toMatchObject({ code: 0 });
  project.write(sources('2', {}));
  expect((await run(project, 'plan')).hazards).toMatchObject([
    { type: 'refused-update', message: expect.stringContaining('"frozen" denies it') },
  ]);
  expect(await run(project, 'synth')).toMatchObject({ code: 3 });
  project.write(sources('1', { frozen: 'yes', team: 'a' }));
  expect(await run(project, 'synth')).toMatchObject({ code: 0 });
});

test('a Service or a port that goes while a route of another instance needs it is an outage', async () => {
  const route = {
    ...core('HTTPRoute', 'r', 'n', { spec: { rules: [{ backendRefs: [{ name: 's', port: 80 }] }] } }),
    apiVersion: 'gateway.networking.k8s.io/v1',
  };
  const sources = (...ports) => {
    const services = ports.map((port) => core('Service', 's', 'n', { spec: { ports: [{ port }] } }));
    return fleetRendering({ eu: { a: [core('ConfigMap', 'a', 'n'), ...services], b: [route] } });
  };
  const project = tempProject(sources(80));
  expect(await run(project, 'synth')).toMatchObject({ code: 0 });
  for (const changed of [sources(81), sources()]) {
    project.write(changed);
    expect((await run(project, 'plan')).hazards).toContainEqual(
      expect.objectContaining({ type: 'outage', message: expect.stringContaining('HTTPRoute/n/r') }),
    );
  }
});

test('what was saved counts in a fleet without `root` too', async () => {
  const project = tempProject({
    'clusters/index.ts': fleetRendering({ eu: { a: [pod('n')] } })['clusters/index.ts'].replace(/root: .*/, ''),
    'admission/clusters/eu.json': json({ kubernetesVersion: '1.34', objects: ['quota'] }),
    'admission/objects/quota.json': json([quota('n', { pods: 0 })]),
  });
  expect(await run(project, 'validate')).toMatchObject({ code: 1, problems: [{ object: 'Pod/n/a' }] });
});
