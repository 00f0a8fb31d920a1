import { z } from 'zod';
import { isMap } from '../core/data';
import { callback, rule, settingsOf } from '../core/settings';
import type { Where } from '../kubernetes/selector';
import { selectorSchema, tryParseSelector } from '../kubernetes/settings';
import {
  commonSettings,
  type DiscoverySettings,
  type DiscoverySource,
  labelKeysSchema,
  listMatching,
  toListed,
} from './source';

/** `NamespaceDiscovery` gives `template` and `values` their full types, which this folder cannot import. */
export interface NamespaceSettings extends DiscoverySettings {
  readonly from: 'namespaces';
  readonly template: { readonly name: string };
  /** The clusters to ask. @default every managed one */
  readonly where?: Where;
  /** Picks namespaces by their labels. */
  readonly selector: Where;
  /** The keys of the labels to copy to the instance. @default none */
  readonly copyLabels?: readonly string[];
  readonly values?: (namespace: never) => unknown;
}

const picksSome = rule<Where | undefined>((where, field) => {
  if (tryParseSelector(where)?.length !== 0) return;
  field.error('this would pick every namespace', 'Give a selector that names a label, such as "tenant=true".');
});

export const namespaces: DiscoverySource<NamespaceSettings> = {
  from: 'namespaces',
  schema: settingsOf<NamespaceSettings>()({
    ...commonSettings,
    from: z.literal('namespaces'),
    template: z.custom<{ readonly name: string }>(isMap, "one of the fleet's `templates`"),
    where: selectorSchema.optional(),
    selector: selectorSchema.check(picksSome),
    copyLabels: labelKeysSchema.optional(),
    values: callback<(namespace: never) => unknown>().optional(),
  }),
  async listNamespaces({ selector }, context) {
    const picked = await listMatching({ context, resources: ['namespaces'] }, selector);
    // Kubernetes keeps this prefix for itself, and a selector such as `!internal` would pick those too.
    return picked.filter(({ metadata }) => !metadata.name.startsWith('kube-')).map((one) => toListed(one, true));
  },
};
