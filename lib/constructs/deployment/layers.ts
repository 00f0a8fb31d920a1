import type { IConstruct } from 'constructs';
import { type DataMap, isMap, ownValue, setOwn } from '../../core/data';
import type { EnvFromConstruct } from './cdk8s-plus';
import type { EnvSetting, WorkloadSettings } from './settings';

// Each mapped type has a name of its own, since the compiler's errors would otherwise spell out all of its fields.

/** A value that is given whole, such as a list's item. It is only read, so it may be `as const`. */
export type Whole<T> = T extends IConstruct | EnvFromConstruct ? T : T extends object ? Given<T> : T;

export type Given<T> = { readonly [K in keyof T]: Whole<T[K]> };

/** A setting to lay over another. Lists are given whole. */
export type Layer<T> = T extends IConstruct | Uint8Array
  ? T
  : T extends readonly unknown[]
    ? Given<T>
    : T extends object
      ? Layered<T>
      : T;

/** Settings to lay over others: any key may be left out, or be `null` to remove it. */
export type Layered<T> = {
  readonly [K in keyof T]?: ([K, T] extends ['env', WorkloadSettings] ? EnvLayer : Layer<T[K]>) | null;
};

/** A reference is given whole, so that one with no `key` does not compile. */
export interface EnvLayer {
  readonly [name: string]: EnvSetting | null | undefined;
}

/** The props of any workload, as far as merging them needs their types. */
export interface WorkloadProps extends Layered<WorkloadSettings> {
  readonly template?: Layered<WorkloadSettings>;
}

/** With these a pod meets the `restricted` Pod Security Standard. */
const CONTAINER_DEFAULTS = {
  securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
};
const POD_DEFAULTS = {
  automountServiceAccountToken: false,
  securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
};

/** The defaults that each container's own settings are laid over. */
export function containerDefaults({ securityDefaults }: Pick<WorkloadSettings, 'securityDefaults'>): DataMap {
  return securityDefaults === false ? {} : CONTAINER_DEFAULTS;
}

/** Lays one value over another, changing neither: maps merge, `null` removes a key, all else replaces. */
export function layer(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isMap(over)) return Array.isArray(over) ? over.slice() : over;
  const merged: DataMap = isMap(base) ? { ...base } : {};
  for (const key in over) {
    const value = over[key];
    if (value === null) delete merged[key];
    else if (typeof value === 'object') setOwn(merged, key, layer(ownValue(merged, key), value));
    else if (value !== undefined) setOwn<unknown>(merged, key, value);
  }
  return merged;
}

/** A default, then the template's value, then the props'. Removing the whole setting leaves the default. */
export function layerOverDefault(fallback: unknown, base: unknown, over: unknown): unknown {
  return over === null ? fallback : layer(layer(fallback, base ?? undefined), over);
}

/** The safe defaults, the template and the props as one. The result's shape is not checked yet. */
export function mergeSettings(props: WorkloadProps): WorkloadSettings {
  const { template, ...own } = props;
  const merged = layer(template && layer(undefined, template), own) as DataMap;
  merged.container = layerOverDefault(containerDefaults(merged), template?.container, props.container);
  merged.pod = layerOverDefault(merged.securityDefaults === false ? {} : POD_DEFAULTS, template?.pod, props.pod);
  if (template?.env && isMap(props.env)) replaceOtherSources(merged.env as DataMap, template.env, props.env);
  return merged as unknown as WorkloadSettings;
}

/** A variable has one source, so a reference merges only into a reference to the same kind of source. */
function replaceOtherSources(merged: DataMap, base: DataMap, over: DataMap): void {
  for (const name in over) {
    const source = sourceOf(over[name]);
    if (source !== undefined && source !== sourceOf(ownValue(base, name))) {
      setOwn(merged, name, layer(undefined, over[name]));
    }
  }
}

function sourceOf(reference: unknown): string | undefined {
  if (!isMap(reference)) return undefined;
  if (reference.valueFrom) return `valueFrom.${sourceOf(reference.valueFrom)}`;
  return Object.keys(reference).find((key) => key !== 'key' && key !== 'optional' && reference[key] != null);
}
