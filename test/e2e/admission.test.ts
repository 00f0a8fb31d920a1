import fs from 'node:fs';
import path from 'node:path';
import pMap from 'p-map';
import { validateFiles } from '../../lib/features/validate/validate';
import { Admission } from '../../lib/kubernetes/admission';
import { asAdmitted } from '../../lib/kubernetes/admission/defaults';
import { podOf } from '../../lib/kubernetes/pod-template';
import { ClusterApi } from '../../lib/kubernetes/validation/cluster-api';
import { fleetRendering } from '../check/admission-fleet';
import {
  ADMITTED,
  core,
  enforcing,
  limitRange,
  namespace,
  pod,
  quota,
  WORLD,
  workload,
} from '../kubernetes/admission/world';
import { FAILING, SUBJECT, TRUE } from '../kubernetes/cel/expressions';
import { FULL_GADGET, GADGET_CRD, gadget, UPDATES } from '../kubernetes/cel/gadget';
import { runCli, tempProject } from '../support';
import { startCluster, type TestCluster, waitFor } from './support';
import { mutator } from './support/mutate';

const { FLEET_MUTANTS = '400', FLEET_SEED = '1' } = process.env;
const api = new ClusterApi('1.34', [GADGET_CRD]);

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ name: 'eu' });
  await create(GADGET_CRD, ...WORLD);
  await waitFor(
    'the policies',
    async () =>
      (await refusalOf(ADMITTED.policies[0])) === undefined && (await refusalOf(pod('team')))?.includes("'pods'"),
  );
  await waitFor('the CRD', async () => (await cluster.apply(gadget(), { dryRun: true })).status === 201);
});
afterAll(() => cluster?.stop());

async function create(...objects) {
  for (const object of objects) {
    const { status, body } = await cluster.apply(object);
    if (status >= 300) throw new Error(body.message);
    if (object.kind !== 'ResourceQuota') continue;
    // No controller runs to count, and the server admits nothing under a quota that has not been counted.
    const { hard } = object.spec;
    const counted = { hard, used: Object.fromEntries(Object.keys(hard).map((name) => [name, '0'])) };
    await cluster.request(
      'PATCH',
      `${await cluster.pathOf(object)}/status`,
      { status: counted },
      'application/merge-patch+json',
    );
  }
}

/** Asks for the object, and then for a pod of its template, as its controller would. */
async function refusalOf(object): Promise<string | undefined> {
  const { status, body } = await cluster.apply(object, { dryRun: true });
  if (status >= 300) return `${status} ${body.message}`;
  const spec = body.kind !== 'Pod' && podOf(body)?.spec;
  return spec ? refusalOf(core('Pod', 'made', body.metadata.namespace, { spec })) : undefined;
}

const errorsIn = (problems) =>
  problems
    .filter(({ severity, isMistake }) => severity === 'error' || isMistake)
    .map(({ path, message }) => `${path} ${message}`);

test.each(Object.entries({ CEL: [FULL_GADGET], ...ADMITTED }))(
  '%s: of mutated objects, we refuse none that the real server accepts, and 99%% of those that it refuses',
  async (title, originals) => {
    const { pick, mutate } = mutator(Number(FLEET_SEED));
    // Objects that the other checks refuse would flatter these, so none is counted.
    const withoutRules = new ClusterApi('1.34', [
      JSON.parse(JSON.stringify(GADGET_CRD, (key, it) => (key.endsWith('-validations') ? undefined : it))),
    ]);
    const mutants = originals.map((object) => ({ object, change: 'no change' }));
    while (mutants.length < Number(FLEET_MUTANTS)) {
      const original = pick(originals);
      const mutant = mutate(original);
      const isAtHome = mutant.object.metadata.namespace === original.metadata.namespace;
      if (isAtHome && errorsIn(withoutRules.check(mutant.object)).length === 0) mutants.push(mutant);
    }
    const results = await pMap(
      mutants,
      async ({ object, change }) => {
        const ours = errorsIn([...api.check(object), ...new Admission(api, WORLD).check(object)]);
        return {
          what: `${object.kind} in ${object.metadata.namespace} with ${change}`,
          ours,
          theirs: await refusalOf(object),
        };
      },
      { concurrency: 8 },
    );
    const refused = results.filter(({ theirs }) => theirs !== undefined);
    const missed = refused.filter(({ ours }) => ours.length === 0);
    const alarms = results.filter(({ ours, theirs }) => theirs === undefined && ours.length > 0);
    const misses = missed.map(({ what, theirs }) => `missed ${what}: ${theirs.slice(0, 300)}\n`).join('');
    process.stderr.write(
      `${misses}${title}: ${results.length - refused.length} accepted, ${alarms.length} false alarms; ${refused.length} refused, ${missed.length} missed\n`,
    );
    expect(results.slice(0, originals.length).flatMap(({ theirs }) => theirs ?? [])).toEqual([]);
    expect(alarms.slice(0, 10)).toEqual([]);
    expect(missed.length).toBeLessThanOrEqual(refused.length * 0.01);
    expect(refused.length).toBeGreaterThan(results.length * 0.05);
  },
  120_000 + Number(FLEET_MUTANTS) * 30,
);

test('of workloads that share a quota, we refuse the one whose pods the real server refuses first', async () => {
  const { pick } = mutator(Number(FLEET_SEED));
  const cases = Array.from({ length: Number(FLEET_MUTANTS) / 20 }, (_, index) => {
    const home = `shared-${index}`;
    const hard = pick([{ pods: 7, cpu: 50 }, { cpu: '1500m' }, { 'limits.memory': '1Gi', 'requests.cpu': 2 }]);
    const workloads = ['a', 'b', 'c'].map((name) => {
      const resources = { limits: { cpu: pick([0.1, '250m', '500m']), memory: pick(['64Mi', '128M', '0.25Gi']) } };
      const container = pick([{ resources }, { resources }, {}]);
      const initContainers = pick([[], [{ name: 'init', image: 'a:1', restartPolicy: pick(['Always', undefined]) }]]);
      return workload('Deployment', pod(home, { initContainers }, container, name), {
        replicas: pick([0, 1, 2, 3, 4]),
      });
    });
    const defaults = limitRange(home, { type: 'Container', default: { cpu: '200m', memory: '100Mi' } });
    return { guards: [namespace(home), defaults, quota(home, hard)], workloads };
  });
  async function firstRefused({ guards, workloads }) {
    await create(...guards);
    // The server reads quotas from a cache, which must hold this one before a pod is made.
    const huge = pod(guards[0].metadata.name, {}, { resources: { limits: { cpu: 99, memory: '9Gi' } } });
    await waitFor('the quota', async () => (await refusalOf(huge))?.includes('exceeded quota'));
    for (const { metadata, spec } of workloads) {
      for (let copy = 0; copy < spec.replicas; copy++) {
        const made = core('Pod', `${metadata.name}-${copy}`, metadata.namespace, { spec: spec.template.spec });
        const { status, body } = await cluster.apply(made);
        if (status >= 300) return body.message.includes('exceeded quota') ? metadata.name : body.message;
      }
    }
    return undefined;
  }
  const theirs = await pMap(cases, firstRefused, { concurrency: 8 });
  const ours = cases.map(({ guards, workloads }) => {
    const admission = new Admission(api, guards);
    return workloads.find((it) => admission.check(it).length > 0)?.metadata.name;
  });
  expect(ours).toEqual(theirs);
  expect(new Set(theirs).size).toBeGreaterThan(2);
});

test('a policy sees the defaults that the server fills in', async () => {
  const kinds = ['Deployment', 'StatefulSet', 'CronJob', 'Secret', 'LimitRange', 'PersistentVolumeClaim'];
  for (const object of [...WORLD, ...Object.values(ADMITTED).flat()].filter(({ kind }) => kinds.includes(kind))) {
    const { metadata: _, status: __, ...stored } = (await cluster.apply(object, { dryRun: true })).body;
    expect({ ...asAdmitted(object, api), metadata: undefined }).toEqual(stored);
  }
});

test('the server gives each expression the result that the unit tests expect', async () => {
  const named = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: 'expressions' } };
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] };
  const validations = [...TRUE, ...FAILING].map((expression) => ({ expression }));
  const matchConstraints = { resourceRules: [{ ...rule, resourceNames: [SUBJECT.metadata.name] }] };
  await create(
    { ...named, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints, validations } },
    {
      ...named,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: 'expressions', validationActions: ['Warn'] },
    },
  );
  const warnings = await waitFor('the policy', async () => {
    const answer = await cluster.apply(SUBJECT, { dryRun: true });
    return answer.warnings.length > 0 && answer.warnings;
  });
  expect(warnings).toEqual(FAILING.map((source) => expect.stringContaining(`'${source}' resulted in error`)));
});

test('the server refuses the updates that the unit tests expect', async () => {
  const named = (spec) => gadget({ ...FULL_GADGET.spec, ...spec }, 'stored');
  await create(named({}));
  for (const [change, refusal] of UPDATES) {
    const { body } = await cluster.apply(named(change), { dryRun: true });
    expect([change, body.details?.causes.map(({ field }) => field)]).toEqual([
      change,
      refusal && [refusal.split(':')[0]],
    ]);
  }
});

describe('commands', () => {
  async function run(project, ...args) {
    const { code, stdout } = await runCli([...args, '--json'], { cwd: project.root, env: cluster.env });
    return { code, ...JSON.parse(stdout) };
  }
  const service = (name, type) => core('Service', name, 'team', { spec: { type, ports: [{ port: 80 }] } });

  test('discover --admission lets the offline checks refuse what the cluster would', async () => {
    const own = enforcing('own', 'baseline');
    await create({
      ...own,
      metadata: { ...own.metadata, labels: { ...own.metadata.labels, 'cdk8s-fleet/template': 'app' } },
    });
    const eu = {
      crd: [gadget({ min: 9 })],
      own: [pod('own', { hostPID: true })],
      parameters: [workload('Deployment', ADMITTED['limit ranges and quotas'][4], { replicas: 4 })].map((it) => ({
        ...it,
        metadata: { name: 'a', namespace: 'team' },
      })),
      quota: [pod('metered')],
      security: [pod('baseline', { hostPID: true })],
    };
    const project = tempProject(fleetRendering({ eu, twin: {}, gone: {} }));
    expect(await run(project, 'validate')).toMatchObject({ code: 0 });
    const first = await run(project, 'discover', '--admission');
    expect(first.code).toBe(1);
    expect(first.discovered.map(({ id, state }) => `${id} ${state}`).sort()).toEqual([
      'eu added',
      'gone failed',
      'twin added',
    ]);
    const saved = project.tree('admission');
    expect(Object.keys(saved).filter((file) => file.includes('crd-'))).toHaveLength(1);
    expect(JSON.stringify(saved)).not.toMatch(/resourceVersion|managedFields/);
    const { problems } = await run(project, 'validate');
    expect([...new Set(problems.map(({ instance }) => instance))]).toEqual(
      ['crd', 'parameters', 'quota', 'security'].map((it) => `eu/app/${it}`),
    );

    project.write(fleetRendering({ eu }));
    expect(await run(project, 'discover', '--admission')).toMatchObject({
      code: 0,
      files: [{ file: 'admission/clusters/twin.json', action: 'deleted' }],
    });
  });

  test('plan --live groups the refusals, changes nothing, and fails for a cluster that does not answer', async () => {
    const eu = {
      first: [service('first', 'NodePort'), core('ConfigMap', 'first', 'team')],
      second: [service('second', 'NodePort'), core('ConfigMap', 'second', 'team')],
      fresh: [core('Namespace', 'fresh', undefined), core('ConfigMap', 'a', 'fresh')],
    };
    const before = (name) => [service(name, 'ClusterIP'), core('ConfigMap', name, 'team')];
    const project = tempProject(fleetRendering({ eu: { first: before('first'), second: before('second') } }));
    expect(await run(project, 'synth')).toMatchObject({ code: 0 });
    project.write(fleetRendering({ eu }));
    const refusal = { kind: 'Service', message: expect.stringMatching(/<name>.*'services'.*ClusterIP/) };
    expect(await run(project, 'plan', '--live')).toMatchObject({
      code: 1,
      live: {
        refusals: [{ ...refusal, instances: ['eu/app/first'] }],
        unchecked: [{ instances: ['eu/app/fresh'] }],
        unanswered: [],
      },
    });
    expect((await run(project, 'plan', '--live', '--all')).live.refusals).toEqual([
      { ...refusal, instances: ['eu/app/first', 'eu/app/second'] },
    ]);
    for (const object of [eu.first[1], eu.fresh[0]])
      expect((await cluster.request('GET', await cluster.pathOf(object))).status).toBe(404);

    const fine = { a: [service('a', 'ClusterIP')] };
    project.write(fleetRendering({ eu: fine }));
    const text = await runCli(['plan', '--live'], { cwd: project.root, env: cluster.env });
    expect(text).toMatchObject({ code: 0, stdout: expect.stringMatching(/Dry runs: \d sent, 0 refusals/) });
    project.write(fleetRendering({ eu: fine, gone: fine }));
    expect(await run(project, 'plan', '--live')).toMatchObject({
      code: 1,
      live: { refusals: [], unanswered: ['gone'] },
    });
  });
});

// A folder with `crds/`, and with the files that a server accepts in `valid/` and those that it refuses in `invalid/`.
const EXAMPLES = process.env.FLEET_TEST_EXAMPLES;
if (EXAMPLES) {
  test("another project's invalid examples are all refused, and its valid ones all pass", () => {
    const files = fs.readdirSync(path.join(EXAMPLES, 'invalid'), { recursive: true, encoding: 'utf8' });
    const { problems } = validateFiles(EXAMPLES, ['invalid'], ['crds'], undefined);
    const refused = new Set(problems.filter(({ severity }) => severity === 'error').map(({ file }) => file));
    expect(refused).toEqual(new Set(files.filter((it) => it.endsWith('.yaml')).map((it) => `invalid/${it}`)));
    expect(refused.size).toBeGreaterThan(0);
    expect(validateFiles(EXAMPLES, ['valid'], ['crds'], undefined).problems).toEqual([]);
  });
}
