import { restartsPods } from '../../lib/gate/hazards';
import { isClusterScoped } from '../../lib/kubernetes/scope';
import * as o from '../gate/hazards/objects';
import { TEMPLATE_CHANGES } from '../gate/hazards/template-changes';
import { CLASSES, UPDATES } from '../gate/hazards/updates';
import { startCluster, type TestCluster, waitFor } from './support';

let cluster: TestCluster;
let serial = 0;
beforeAll(async () => {
  cluster = await startCluster({ apiServerArgs: ['--service-cluster-ip-range=10.96.0.0/16,fd00::/112'] });
  for (const object of [...CLASSES, o.account({}, 'default')]) await apply(object);
});
afterAll(() => cluster?.stop());

async function apply(object) {
  const { status, body } = await cluster.apply(object);
  if (status >= 300) throw new Error(body.message);
  return body;
}

/** The objects under one name that no other test uses. */
function named(...objects) {
  const name = `case-${++serial}`;
  return objects.map((it) =>
    it.kind === 'CustomResourceDefinition'
      ? it
      : { ...it, metadata: isClusterScoped(it) ? { name } : { name, namespace: 'default' } },
  );
}

/** Creates an object and brings it to the state in which a running cluster would have it. */
async function settle(object) {
  await apply(object);
  const path = await cluster.pathOf(object);
  if (object.kind === 'PersistentVolumeClaim') {
    const status = { phase: 'Bound', capacity: object.spec.resources.requests };
    expect((await cluster.request('PATCH', `${path}/status`, { status }, 'application/merge-patch+json')).status).toBe(
      200,
    );
  } else if (object.kind === 'CustomResourceDefinition') {
    await waitFor('the CRD', async () =>
      (await cluster.request('GET', path)).body.status.conditions?.some(
        (it) => it.type === 'Established' && it.status === 'True',
      ),
    );
  }
}

test.each(UPDATES.filter((it) => it.refusal))('the server refuses $name', async (update) => {
  const [before, after] = named(update.before, update.after);
  await settle(before);
  const { status, body } = await cluster.apply(after);
  expect(`${status} ${body.message}`).toMatch(/^422 .* is invalid|^403 .* can be resized/);
  // The problem is the update and not the object: as a new one, it is accepted.
  const fresh =
    after.kind === 'CustomResourceDefinition'
      ? o.crd('new', { ...after.spec, group: 'new.example.com' })
      : named(after)[0];
  expect((await cluster.apply(fresh, { dryRun: true })).body.message).toBeUndefined();
});

test.each(UPDATES.filter((it) => !it.refusal))('the server accepts $name', async (update) => {
  const [before, after] = named(update.before, update.after);
  await settle(before);
  expect((await cluster.apply(after)).body.message).toBeUndefined();
});

test.each(TEMPLATE_CHANGES)('a restart is a change to the stored template: %s', async (_name, from, to) => {
  const [before, after] = named(o.deployment(from), o.deployment(to));
  const stored = [await apply(before), await apply(after)].map((it) => JSON.stringify(it.spec.template));
  expect(restartsPods(before, after)).toBe(stored[0] !== stored[1]);
});

test('a Service stays headless when clusterIP is dropped', async () => {
  const [before, after] = named(o.service({ clusterIP: 'None' }), o.service());
  await apply(before);
  expect((await apply(after)).spec.clusterIP).toBe('None');
});

test('a node port that is dropped from the manifest is kept', async () => {
  const exposed = (nodePort) => o.service({ type: 'NodePort', ports: [{ name: 'http', port: 80, nodePort }] });
  const [before, after] = named(exposed(30003), exposed(undefined));
  await apply(before);
  expect((await apply(after)).spec.ports[0].nodePort).toBe(30003);
});

describe('handing replicas to an autoscaler', () => {
  async function autoscaled() {
    const [before, after] = named(o.deployment({ replicas: 6 }), o.deployment());
    const { apiVersion, kind, metadata } = before;
    const spec = { scaleTargetRef: { apiVersion, kind, name: metadata.name }, minReplicas: 6, maxReplicas: 10 };
    await apply(before);
    await apply({ apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata, spec });
    return after;
  }

  test('drops to 1', async () => {
    expect((await apply(await autoscaled())).spec.replicas).toBe(1);
  });

  test('keeps 6 once another manager shares the field', async () => {
    const after = await autoscaled();
    const input = JSON.stringify({ ...after, spec: { replicas: 6 } });
    await cluster.kubectl(['apply', '--server-side', '--field-manager=handover', '-f', '-'], { input });
    expect((await apply(after)).spec.replicas).toBe(6);
  });
});
