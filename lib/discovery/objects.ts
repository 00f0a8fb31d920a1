import { z } from 'zod';
import { type DataMap, isMap, type StringMap, valueAt } from '../core/data';
import { DURATION_RULE, parseDuration } from '../core/duration';
import { fail } from '../core/errors';
import { callback, rule, settingsOf, textThat } from '../core/settings';
import { quote } from '../core/text';
import type { ClusterView } from '../kubernetes/cluster-view';
import type { KubeObject } from '../kubernetes/objects';
import type { Where } from '../kubernetes/selector';
import { nameSchema, selectorSchema, tryParseSelector } from '../kubernetes/settings';
import {
  type InstanceDiscoverySettings,
  instanceSettings,
  type ListedEntry,
  type ListedInstance,
} from './instance-source';
import { createdAt, type DiscoverySource, isDeleting, labelKeysSchema, listMatching, type ObjectQuery } from './source';

/** An object as a source's functions see it. Whoever may create such an object has chosen all of this. */
export interface FoundObject {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly labels: StringMap;
  readonly annotations: StringMap;
  /** Its `spec`, or a ConfigMap's `data`. If the source has a `ttl`, that key is left out. */
  readonly spec: Readonly<Record<string, unknown>>;
  readonly cluster: ClusterView;
}

/** An instance for each object of a kind, on the cluster that holds the object. */
export interface ObjectDiscovery extends InstanceDiscoverySettings {
  readonly from: 'objects';
  /** `ConfigMap`, or a kind with its group, such as `Scratch.example.com`. */
  readonly kind: string;
  /** The clusters to ask. */
  readonly where: Where;
  /** Where to look. @default all */
  readonly namespace?: string;
  /** Picks objects by their labels. A kind without a group needs it. @default all */
  readonly selector?: Where;
  /** The keys of the labels to copy to the instance. @default none */
  readonly copyLabels?: readonly string[];
  /** @default `<source>-<name>`, or `<source>-<namespace>-<name>` if the source looks in all namespaces */
  readonly instanceName?: (object: FoundObject) => string;
  /** The instance's values. Text is read as in a data file. @default the object's `spec` */
  readonly values?: (object: FoundObject) => Readonly<Record<string, unknown>>;
  /** Lets `reconcile` write each object's status, and delete the object at its deadline. @default false */
  readonly writeBack?: boolean;
}

const KIND = /^[a-z][a-z0-9]*(?:\.[a-z0-9-]+)*$/i;

const picksRequests = rule<ObjectDiscovery>(({ kind, selector }, field) => {
  if (/^secrets?(?:\.v1)?$/i.test(kind)) {
    field.at('kind').error("a Secret's data would be saved in git", 'Use a ConfigMap or a custom resource.');
  } else if (!kind.includes('.') && tryParseSelector(selector)?.length === 0) {
    const hint = 'Add a `selector` that names a label. For a custom resource, add its group: Scratch.example.com.';
    field.at('kind').error(`this would pick every ${kind}`, hint);
  }
});

function objectsOf({ kind, namespace, selector }: ObjectDiscovery): ObjectQuery {
  return { resource: kind, namespace, selector };
}

export const objects: DiscoverySource<ObjectDiscovery> = {
  from: 'objects',
  schema: settingsOf<ObjectDiscovery>()({
    ...instanceSettings,
    from: z.literal('objects'),
    kind: textThat((kind) => KIND.test(kind), 'a kind such as ConfigMap or Scratch.example.com'),
    where: selectorSchema,
    namespace: nameSchema.optional(),
    selector: selectorSchema.optional(),
    copyLabels: labelKeysSchema.optional(),
    instanceName: callback<NonNullable<ObjectDiscovery['instanceName']>>().optional(),
    values: callback<NonNullable<ObjectDiscovery['values']>>().optional(),
    writeBack: z.boolean().optional(),
  }).check(picksRequests),
  noun: 'object',
  objectsOf,
  // An object with no deadline may well stand for a tenant.
  isEphemeral: ({ ttl }) => ttl !== undefined,
  async listInstances(settings, { clusters: [asked] }) {
    if (asked === undefined) return [];
    const picked = await listMatching(asked.context, objectsOf(settings));
    return picked.map((object) => toInstance(settings, object, asked.view));
  },
};

function toInstance(settings: ObjectDiscovery, object: KubeObject, cluster: ClusterView): ListedInstance {
  const { name, namespace, labels = {}, annotations = {} } = object.metadata;
  const content = valueAt(object, [object.kind === 'ConfigMap' ? 'data' : 'spec']);
  const all: DataMap = isMap(content) ? content : {};
  const { ttl, ...others } = all;
  const hasTtl = settings.ttl !== undefined;
  const found = { name, namespace, labels, annotations, spec: hasTtl ? others : all, cluster };
  const listed = {
    cluster: cluster.name,
    object: namespace ? `${namespace}/${name}` : name,
    since: createdAt(object),
    isDeleting: isDeleting(object),
    request: settings.writeBack ? object : undefined,
  };
  const read = (): ListedEntry => ({
    values: settings.values ? settings.values(found) : found.spec,
    labels,
    copyLabels: settings.copyLabels,
    lifetimeMs: hasTtl ? lifetimeOf(ttl) : undefined,
  });
  // The prefix keeps a request from naming itself, and so perhaps its namespace, after something that exists.
  const prefixed = [settings.name, settings.namespace ? undefined : namespace, name].filter(Boolean).join('-');
  try {
    return { ...listed, name: settings.instanceName ? settings.instanceName(found) : prefixed, read };
  } catch (thrown) {
    return {
      ...listed,
      name: undefined,
      read(): never {
        throw thrown;
      },
    };
  }
}

function lifetimeOf(ttl: unknown): number | undefined {
  if (ttl === undefined || ttl === null) return undefined;
  const lifetimeMs = typeof ttl === 'string' ? parseDuration(ttl) : undefined;
  return lifetimeMs || fail(`${quote(ttl)} is not a lifetime`, { field: 'ttl', hint: DURATION_RULE });
}
