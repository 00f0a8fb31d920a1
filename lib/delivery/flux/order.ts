import { type DataMap, valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { syncName } from '../layout';
import type { Ordering, UnitOrder } from '../ordering';

export const ordering: Ordering = { triesWholeUnitFirst: true, arrange };

function arrange(kustomization: KubeObject, { after, awaited, lateKinds }: UnitOrder): KubeObject[] {
  const spec = { ...(kustomization.spec as DataMap) };
  if (after.length > 0)
    spec.dependsOn = withMore(
      spec.dependsOn,
      after.map(({ name }) => ({ name })),
    );
  // Without it, Ready means only applied. A patch may have said what else to wait for.
  if (awaited && spec.healthChecks === undefined) spec.wait ??= true;
  if (lateKinds.length === 0) return [{ ...kustomization, spec }];
  const first = firstPassOf({ ...kustomization, spec }, lateKinds);
  // `status` judges an instance by the first sync object that has its folder, which must be the one that applies it all.
  return [
    { ...kustomization, spec: { ...spec, dependsOn: withMore(spec.dependsOn, [{ name: first.metadata.name }]) } },
    first,
  ];
}

/**
 * Flux applies nothing of a unit until all of it passes a dry run, which a late object never would. So a Kustomization
 * of the same folder goes first, and skips those. The unit's own then takes every object over: none leaves its
 * inventory, so none is pruned when this one comes or goes.
 */
function firstPassOf(unit: KubeObject, lateKinds: UnitOrder['lateKinds']): KubeObject {
  const { wait, healthChecks, healthCheckExprs, ...spec } = unit.spec as DataMap;
  const metadata = { ...unit.metadata, name: syncName(unit.metadata.name, 'first') };
  if (lateKinds.every(({ group }) => group === '')) {
    const patches = [marked({ name: '.*' }, 'Ignore'), marked({ kind: '(Namespace|ServiceAccount)' }, 'IfNotPresent')];
    return { ...unit, metadata, spec: { ...spec, patches: withMore(spec.patches, patches) } };
  }
  // An operator must also be updated first. Each run rewrites the owner labels, so few but new revisions start one.
  const patches = lateKinds.map(({ group, kind }) => marked({ ...(group && { group }), kind }, 'Ignore'));
  return { ...unit, metadata, spec: { ...spec, interval: '1h', patches: withMore(spec.patches, patches) } };
}

/** With a target, kustomize does not read the patch's own kind and name. */
function marked(target: DataMap, mark: 'Ignore' | 'IfNotPresent'): DataMap {
  const annotations = `annotations: { kustomize.toolkit.fluxcd.io/ssa: ${mark} }`;
  return { target, patch: `apiVersion: v1\nkind: Any\nmetadata:\n  name: any\n  ${annotations}\n` };
}

function withMore(given: unknown, more: readonly DataMap[]): unknown[] {
  const list = [given ?? []].flat();
  return [
    ...list,
    ...more.filter(({ name }) => name === undefined || !list.some((it) => valueAt(it, ['name']) === name)),
  ];
}
