import { ENGINE_NAMES, engineNamed, KEEP_ANNOTATIONS } from '../../lib/delivery';
import { wantedSyncs } from '../../lib/features/status/wanted';
import { built, GIT, OCI, syncFleet } from './sync-fleet';

describe.each(ENGINE_NAMES)('the engine %s', (name) => {
  const engine = engineNamed(name);

  test.each([
    [GIT, { type: 'git', path: 'dist/eu' }],
    [OCI, { type: 'oci' }],
  ])('reads back the folders of the sync objects that it writes for %j', (source, address) => {
    const { objects } = built(syncFleet({ engine: name, source, split: 'template' })).files['eu/_fleet/sync.yaml'];
    const syncs = wantedSyncs(objects, 'acme', 'eu', { source: address });
    expect(syncs.map(({ folder }) => folder).sort()).toEqual(['_fleet/', 'job/', 'web/']);
    const matches = syncs.map((sync) => engine.matches(sync, syncs[0]));
    expect(matches).toEqual([true, false, false]);
  });

  test('keeps an object only if it has the annotations', () => {
    const keeps = (annotations) =>
      engine.keeps({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } });
    expect([keeps(engine.keepAnnotations), keeps(KEEP_ANNOTATIONS), keeps({})]).toEqual([true, true, false]);
  });
});
