import { ApiObject, type Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { KeyToPath, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { ownValue, type StringMap, valueAt } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import type { KubeObject } from '../../kubernetes/objects';
import { PlainObject } from '../plain-object';
import { nameJobByContent } from './job-name';

export const CONFIG_HASH_ANNOTATION = 'cdk8s-fleet/config-hash';

/** Marks a workload that restarts when its ConfigMaps change. A global symbol, so that two installed copies agree. */
const RESTARTS_ON_CONFIG_CHANGE = Symbol.for('cdk8s-fleet.restartsOnConfigChange');

/** The keys that a pod reads, by ConfigMap name. */
type ConfigUses = Map<string, Set<string> | 'all'>;

/** True for the main object of one of our workloads, unless it has `restartOnConfigChange: false`. */
export function restartsOnConfigChange(apiObject: ApiObject): boolean {
  return (apiObject as { [RESTARTS_ON_CONFIG_CHANGE]?: boolean })[RESTARTS_ON_CONFIG_CHANGE] === true;
}

/** The last step for a rendered object, after every change to it and to the other `objects` of its instance. */
export function finishWorkload(apiObject: ApiObject, object: KubeObject, objects: readonly KubeObject[]): void {
  if (!(RESTARTS_ON_CONFIG_CHANGE in apiObject)) return;
  stampWorkload(apiObject, object, objects);
  if (object.kind === 'Job') nameJobByContent(object);
}

/** The part of `finishWorkload` that can be repeated. */
export function stampWorkload(apiObject: ApiObject, object: KubeObject, objects: readonly KubeObject[]): void {
  if (restartsOnConfigChange(apiObject)) stampConfigHash(object, objects);
}

/** Annotates the pod template with a hash of what it reads from the ConfigMaps among `objects`, if anything. */
export function stampConfigHash(workload: KubeObject, objects: readonly KubeObject[]): void {
  const { namespace } = workload.metadata;
  stampConfigHashFrom(workload, (name) =>
    objects.find((one) => isConfigMap(one) && one.metadata.name === name && one.metadata.namespace === namespace),
  );
}

/** As `stampConfigHash`, asking only for the ConfigMaps that the pod names. */
function stampConfigHashFrom(workload: KubeObject, find: (name: string) => KubeObject | undefined): void {
  const holder = workload.kind === 'CronJob' ? valueAt(workload, ['spec', 'jobTemplate', 'spec']) : workload.spec;
  const template = (holder as { template?: PodTemplateSpec } | undefined)?.template;
  if (!template) return;
  const uses = configUsesOf(template);
  const contents: unknown[] = [];
  for (const name of [...uses.keys()].sort()) {
    const configMap = find(name);
    if (configMap) contents.push(name, entriesOf(configMap, uses.get(name) ?? 'all'));
  }
  if (contents.length === 0) return;
  // Any change to how this is computed restarts every user's pods.
  const hash = sha256Hex(JSON.stringify(contents)).slice(0, 16);
  template.metadata ??= {};
  template.metadata.annotations = Object.assign({}, template.metadata.annotations);
  template.metadata.annotations[CONFIG_HASH_ANNOTATION] = hash;
}

function entriesOf(configMap: KubeObject, used: Set<string> | 'all'): unknown[] {
  const text = (configMap.data ?? {}) as StringMap;
  const binary = (configMap.binaryData ?? {}) as StringMap;
  const keys = used === 'all' ? [...Object.keys(text), ...Object.keys(binary)] : [...used];
  return keys.sort().map((key) => [key, ownValue(text, key), ownValue(binary, key)]);
}

function configUsesOf({ spec }: PodTemplateSpec): ConfigUses {
  const uses: ConfigUses = new Map();
  const use = (name: string | undefined, key?: string): void => {
    if (typeof name !== 'string') return;
    const known = uses.get(name) ?? new Set<string>();
    uses.set(name, key === undefined || known === 'all' ? 'all' : known.add(key));
  };
  const useMount = (source: { name?: string; items?: KeyToPath[] } | undefined): void => {
    const items = listed(source?.items);
    if (items.length === 0) use(source?.name);
    for (const item of items) use(source?.name, item?.key);
  };
  for (const container of [...listed(spec?.initContainers), ...listed(spec?.containers)]) {
    for (const source of listed(container?.envFrom)) use(source?.configMapRef?.name);
    for (const variable of listed(container?.env)) {
      const reference = variable?.valueFrom?.configMapKeyRef;
      use(reference?.name, reference?.key);
    }
  }
  for (const volume of listed(spec?.volumes)) {
    useMount(volume?.configMap);
    for (const source of listed(volume?.projected?.sources)) useMount(source?.configMap);
  }
  return uses;
}

/** A patch may have put something else in a list's place. The checks report that later. */
function listed<T>(list: readonly T[] | undefined): readonly (T | undefined)[] {
  return Array.isArray(list) ? list : [];
}

/** A chart's ConfigMaps by `<namespace>/<name>`, rendered once for all of its workloads. */
interface ConfigIndex {
  readonly configMaps: Map<string, KubeObject>;
  /** The workloads that have not used the index yet. A second use means a new synth, which needs a new index. */
  readonly pending: Set<Construct>;
}

const indexes = new WeakMap<Chart, ConfigIndex>();

/** The main object of a workload. The fleet calls `finishWorkload` for it, after the instance's patches. */
export class WorkloadObject extends PlainObject {
  readonly #restarts: boolean;

  constructor(scope: Construct, id: string, data: KubeObject, restarts: boolean) {
    super(scope, id, data);
    this.#restarts = restarts;
  }

  get [RESTARTS_ON_CONFIG_CHANGE](): boolean {
    return this.#restarts;
  }
}

/** The same outside a fleet, where it must finish itself. */
export class StandaloneWorkloadObject extends WorkloadObject {
  constructor(scope: Construct, id: string, data: KubeObject, restarts: boolean) {
    super(scope, id, data, restarts);
    // cdk8s has no hook for the start of a synth, but every synth validates first.
    this.node.addValidation({
      validate: (): string[] => {
        indexes.delete(this.chart);
        return [];
      },
    });
  }

  override toJson(): KubeObject {
    const workload = super.toJson();
    const { namespace } = workload.metadata;
    let index: ConfigIndex | undefined;
    if (restartsOnConfigChange(this)) {
      stampConfigHashFrom(workload, (name) => {
        index ??= indexFor(this);
        return index.configMaps.get(`${namespace ?? ''}/${name}`);
      });
    }
    if (workload.kind === 'Job') nameJobByContent(workload);
    return workload;
  }
}

function indexFor(workload: ApiObject): ConfigIndex {
  const known = indexes.get(workload.chart);
  if (known?.pending.delete(workload)) return known;
  const index: ConfigIndex = { configMaps: new Map(), pending: new Set() };
  for (const construct of workload.chart.node.findAll()) {
    if (RESTARTS_ON_CONFIG_CHANGE in construct) {
      index.pending.add(construct);
    } else if (ApiObject.isApiObject(construct) && isConfigMap(construct)) {
      const configMap = construct.toJson() as KubeObject;
      index.configMaps.set(`${configMap.metadata.namespace ?? ''}/${configMap.metadata.name}`, configMap);
    }
  }
  index.pending.delete(workload);
  indexes.set(workload.chart, index);
  return index;
}

function isConfigMap({ apiVersion, kind }: ApiObject | KubeObject): boolean {
  return kind === 'ConfigMap' && apiVersion === 'v1';
}
