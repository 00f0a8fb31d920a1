import { parseDuration } from '../core/duration';
import type { Field } from '../core/field';
import { checkSettings } from '../core/settings';
import { ENGINES, engineNamed } from './index';
import { deliverySchema, ownSettingsOf } from './schema';
import type { Delivery, ResolvedDelivery } from './settings';

type Resolver = (
  cluster: string,
  own: Partial<Delivery> | false | undefined,
  field: Field,
) => ResolvedDelivery | undefined;

/**
 * Checks the fleet's delivery, and gives a function that checks a cluster's and lays it over the fleet's. That gives
 * nothing if there is an error or no delivery. Each field is a `delivery` setting, and `managed` names the clusters.
 */
export function deliveryResolver(
  ofFleet: Delivery | undefined,
  fleetField: Field,
  managed: readonly string[],
): Resolver {
  if (ofFleet !== undefined && checkSettings(deliverySchema, ofFleet, fleetField)) {
    checkTogether(ofFleet, fleetField, managed);
  }
  return (cluster, own, field) => {
    if (own === false || !fleetField.isValid) return undefined;
    if (own === undefined) return ofFleet && resolved(ofFleet, cluster, { fleet: ofFleet.patches });
    if (!checkSettings(deliverySchema, own, field)) return undefined;
    const given = Object.entries(own).filter(([, value]) => value !== undefined);
    const settings = { ...inherited(ofFleet, own), ...Object.fromEntries(given) } as Delivery;
    checkTogether(settings, field, managed);
    return field.isValid ? resolved(settings, cluster, { fleet: ofFleet?.patches, cluster: own.patches }) : undefined;
  };
}

/** Checks that settings which are each valid are complete and fit together. */
function checkTogether(settings: Delivery, field: Field, managed: readonly string[]): void {
  if (settings.engine === undefined || settings.source === undefined) {
    field.error('a delivery needs an engine and a source', 'Set both, here or on the fleet.');
    return;
  }
  const engine = engineNamed(settings.engine);
  for (const key of new Set(ENGINES.flatMap(ownSettingsOf))) {
    if ((settings[key] ?? false) === false || ownSettingsOf(engine).includes(key)) continue;
    field.at(key).error(`${engine.title} has no such setting`, `Remove it. ${engine.otherSettingsHint ?? ''}`.trim());
  }
  if ('git' in settings.source && settings.insecure) {
    field.at('insecure').error('this is for a registry, not for git', 'Remove it.');
  }
  engine.checkSettings?.(settings, field, managed);
}

/** A cluster with another engine or source takes none of the settings that were meant for the fleet's. */
function inherited(base: Delivery | undefined, own: Partial<Delivery>): Partial<Delivery> {
  if (base === undefined) return {};
  const engine = engineNamed(base.engine);
  const hasOwnEngine = own.engine !== undefined && own.engine !== base.engine;
  const hasOwnKindOfSource = own.source !== undefined && 'oci' in own.source !== 'oci' in base.source;
  const dropped = [
    ...(hasOwnEngine ? ['namespace', ...ownSettingsOf(engine)] : []),
    ...(hasOwnKindOfSource ? ['insecure', ...(engine.sourceSettings ?? [])] : []),
  ];
  return Object.fromEntries(Object.entries(base).filter(([key]) => !dropped.includes(key)));
}

function resolved(settings: Delivery, cluster: string, patches: ResolvedDelivery['patches']): ResolvedDelivery {
  const engine = engineNamed(settings.engine);
  return {
    engine: settings.engine,
    source: addressOf(settings, cluster),
    intervalMs: parseDuration(settings.interval ?? '1m') as number,
    split: settings.split || undefined,
    namespace: settings.namespace ?? engine.defaultNamespace,
    host: engine.hubOf?.(settings) ?? cluster,
    patches,
    settings,
  };
}

function addressOf({ source, insecure = false }: Delivery, cluster: string): ResolvedDelivery['source'] {
  if ('git' in source) {
    const { url, branch = 'main', path = 'dist' } = source.git;
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    return { type: 'git', url, branch, path: [...parts, cluster].join('/') };
  }
  const { tag = 'latest', tagPerCluster } = source.oci;
  const base = source.oci.repository.replace(/^oci:\/\/|\/$/g, '');
  const [repository, tagPrefix] = tagPerCluster ? [base, `${cluster}-`] : [`${base}/${cluster}`, ''];
  return { type: 'oci', repository, tag: tagPrefix + tag, tagPrefix, insecure };
}
