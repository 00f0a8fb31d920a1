import { valueAt } from '../core/data';
import { groupsBehindWebhooks, groupsMadeAtRunTime, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, groupOf, type KubeObject, objectName } from '../kubernetes/objects';
import type { InstanceObjects } from './needs';

/** An object that the API server refuses until others of its own unit exist, or run. */
export interface LateObject<Holder> {
  readonly holder: Holder;
  readonly object: KubeObject;
  /** The holder of what it waits for. */
  readonly provider: Holder;
  /** A webhook is not yet there to refuse the object on the first sync. It does so later, whenever it is down. */
  readonly waitsFor: 'account' | 'crd' | 'webhook';
}

/** `defined` has the custom kinds whose CRDs the cluster's output holds. */
export function lateObjects<Holder extends InstanceObjects>(
  unit: readonly Holder[],
  defined: ReadonlySet<string>,
): LateObject<Holder>[] {
  const candidates = unit.flatMap((holder) =>
    holder.objects.filter((object) => object.kind === 'Pod' || isCustom(object)).map((object) => ({ holder, object })),
  );
  if (candidates.length === 0) return [];
  const accounts = providersOf(unit, (objects) =>
    objects.filter(({ kind }) => kind === 'ServiceAccount').map(objectName),
  );
  const operators = providersOf(unit, groupsMadeAtRunTime);
  const webhooks = providersOf(unit, groupsBehindWebhooks);

  return candidates.flatMap(({ holder, object }): LateObject<Holder>[] => {
    const late = (waitsFor: LateObject<Holder>['waitsFor'], provider: Holder | undefined): LateObject<Holder>[] =>
      provider ? [{ holder, object, provider, waitsFor }] : [];
    if (!isCustom(object)) return late('account', accounts.get(accountOf(object)));
    const forGroup = (providers: ReadonlyMap<string, Holder>): Holder | undefined =>
      providers.get(groupOf(object.apiVersion)) ?? providers.get(`* ${holder.instance.template.name}`);
    const operator = defined.has(groupKindOf(object)) ? undefined : forGroup(operators);
    return operator ? late('crd', operator) : late('webhook', forGroup(webhooks));
  });
}

/** A `*` says nothing about which groups are meant, so it counts only within its own template. */
function providersOf<Holder extends InstanceObjects>(
  unit: readonly Holder[],
  keysOf: (objects: readonly KubeObject[]) => readonly string[],
): Map<string, Holder> {
  const providers = new Map<string, Holder>();
  for (const holder of unit) {
    for (const key of keysOf(holder.objects))
      providers.set(key === '*' ? `* ${holder.instance.template.name}` : key, holder);
  }
  return providers;
}

/** Kubernetes makes the account `default` by itself. */
function accountOf({ metadata, spec }: KubeObject): string {
  const name = valueAt(spec, ['serviceAccountName']) || valueAt(spec, ['serviceAccount']) || 'default';
  return name === 'default' ? '' : `ServiceAccount/${metadata.namespace}/${name}`;
}
