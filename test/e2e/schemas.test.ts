import fs from 'node:fs';
import path from 'node:path';
import { groupOf } from '../../lib/kubernetes/objects';
import { isClusterScoped } from '../../lib/kubernetes/scope';
import { builtInKinds, NEWEST_SERVER } from '../../lib/kubernetes/validation/schema/types';
import { type DescribedKind, describeVersion } from '../../scripts/schemas/describe';
import { unpack } from '../../scripts/schemas/pack';
import { BUILT_IN_CASES, CUSTOM_CASES, WIDGET_CRD, widget } from '../kubernetes/validation/schema/cases';
import { REPO_ROOT, startCluster, type TestCluster, waitFor } from './support';

describe('the shipped data', () => {
  let kinds: DescribedKind[];
  beforeAll(async () => {
    kinds = await describeVersion(undefined);
  });

  test('lists the kinds of the newest server', () => {
    const shipped = Object.entries(builtInKinds())
      .filter(([, entry]) => entry.in.includes(NEWEST_SERVER))
      .map(([key, entry]) => `${key} ${!entry.off?.includes(NEWEST_SERVER)}`);
    expect(shipped.sort()).toEqual(kinds.map((it) => `${it.apiVersion} ${it.kind} ${it.onByDefault}`).sort());
  });

  test('holds the schemas that the script makes', () => {
    for (const { apiVersion, kind, tree } of kinds) {
      const file = path.join(REPO_ROOT, `data/kubernetes/${groupOf(apiVersion) || 'core'}.json`);
      const group = JSON.parse(fs.readFileSync(file, 'utf8'));
      expect(unpack(group.kinds[`${apiVersion} ${kind}`][NEWEST_SERVER], group.structs)).toEqual(tree);
    }
  });

  test('agrees with the list of cluster-scoped kinds', () => {
    // Reviews are questions to the server, and are never stored.
    const stored = kinds.filter(({ kind }) => !kind.endsWith('Review'));
    expect(stored.filter((it) => isClusterScoped(it) === it.namespaced).map(({ kind }) => kind)).toEqual([]);
  });
});

describe('the server gives the verdict that the unit tests expect', () => {
  let cluster: TestCluster;
  beforeAll(async () => {
    cluster = await startCluster();
    expect((await cluster.apply(WIDGET_CRD)).body).toMatchObject({ kind: 'CustomResourceDefinition' });
    await waitFor('the CRD', async () => (await cluster.apply(widget({}), { dryRun: true })).status === 201);
  });
  afterAll(() => cluster?.stop());

  test('on every case', async () => {
    const disagreements = [];
    for (const [title, object, field] of [...BUILT_IN_CASES, ...CUSTOM_CASES]) {
      const { status, body } = await cluster.apply(object, { dryRun: true });
      if ((status === 201) !== (field === undefined)) disagreements.push(`${title}: ${body.message ?? 'accepted'}`);
    }
    expect(disagreements).toEqual([]);
  });
});
