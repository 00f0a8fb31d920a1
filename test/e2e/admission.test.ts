import fs from 'node:fs';
import path from 'node:path';
import { validateFiles } from '../../lib/features/validate/validate';
import { FAILING, SUBJECT, TRUE } from '../kubernetes/cel/expressions';
import { FULL_GADGET, GADGET_CRD, gadget, UPDATES } from '../kubernetes/cel/gadget';
import { startCluster, type TestCluster, waitFor } from './support';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster();
  await create(GADGET_CRD);
  await waitFor('the CRD', async () => (await cluster.apply(gadget(), { dryRun: true })).status === 201);
});
afterAll(() => cluster?.stop());

async function create(...objects) {
  for (const object of objects) {
    const { status, body } = await cluster.apply(object);
    if (status >= 300) throw new Error(body.message);
  }
}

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
