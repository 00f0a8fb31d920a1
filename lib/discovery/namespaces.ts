import { z } from 'zod';
import type { StringMap } from '../core/data';
import { callback, rule, settingsOf } from '../core/settings';
import type { ClusterView } from '../kubernetes/cluster-view';
import type { Where } from '../kubernetes/selector';
import { selectorSchema, tryParseSelector } from '../kubernetes/settings';
import { type InstanceDiscoverySettings, instanceSettings } from './instance-source';
import { createdAt, type DiscoverySource, isDeleting, labelKeysSchema, listMatching, type ObjectQuery } from './source';

export interface FoundNamespace {
  readonly name: string;
  readonly labels: StringMap;
  readonly cluster: ClusterView;
}

/** An instance of a template in each namespace that a selector picks, named after it. */
export interface NamespaceDiscovery extends InstanceDiscoverySettings {
  readonly from: 'namespaces';
  /** Picks namespaces by their labels. */
  readonly selector: Where;
  /** The keys of the labels to copy to the instance. @default none */
  readonly copyLabels?: readonly string[];
  /** The instance's values. Text is read as in a data file, so a label's `'3'` can serve as a number. */
  readonly values?: (namespace: FoundNamespace) => Readonly<Record<string, unknown>>;
}

const picksSome = rule<Where | undefined>((where, field) => {
  if (tryParseSelector(where)?.length !== 0) return;
  field.error('this would pick every namespace', 'Give a selector that names a label, such as "tenant=true".');
});

const objectsOf = ({ selector }: NamespaceDiscovery): ObjectQuery => ({ resource: 'namespaces', selector });

export const namespaces: DiscoverySource<NamespaceDiscovery> = {
  from: 'namespaces',
  schema: settingsOf<NamespaceDiscovery>()({
    ...instanceSettings,
    from: z.literal('namespaces'),
    selector: selectorSchema.check(picksSome),
    copyLabels: labelKeysSchema.optional(),
    values: callback<NonNullable<NamespaceDiscovery['values']>>().optional(),
  }),
  noun: 'namespace',
  objectsOf,
  async listInstances(settings, { clusters: [asked] }) {
    if (asked === undefined) return [];
    const { view: cluster, context } = asked;
    const picked = await listMatching(context, objectsOf(settings));
    // Kubernetes keeps this prefix for itself, and a selector such as `!internal` would pick those too.
    return picked
      .filter(({ metadata }) => !metadata.name.startsWith('kube-'))
      .map((object) => {
        const { name, labels = {} } = object.metadata;
        const { values, copyLabels } = settings;
        return {
          cluster: cluster.name,
          name,
          namespace: name,
          since: createdAt(object),
          isDeleting: isDeleting(object),
          read: () => ({ values: values?.({ name, labels, cluster }), labels, copyLabels }),
        };
      });
  },
};
