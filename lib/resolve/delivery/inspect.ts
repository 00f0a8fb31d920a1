import { type FieldPath, isMap } from '../../core/data';
import { parseDuration } from '../../core/duration';
import type { Delivery } from '../../delivery/settings';
import { isDnsSubdomain } from '../../kubernetes/names';
import type { Inspection } from '../findings';
import { inspectSource } from './inspect-source';

export const ENGINE_KEYS = {
  flux: ['secretRef', 'certSecretRef', 'provider', 'decryption'],
  argo: ['hub', 'project', 'destination'],
} as const;

const KEYS = ['engine', 'source', 'interval', 'split', 'namespace', 'insecure', ...Object.values(ENGINE_KEYS).flat()];
const PROVIDERS = { oci: ['generic', 'aws', 'azure', 'gcp'], git: ['generic', 'azure', 'github'] };
const MAX_SHARDS = 256;

const at = (...path: FieldPath): FieldPath => ['delivery', ...path];

/** Checks each setting on its own. `managed` are the clusters that can be a hub. */
export function inspectDelivery(delivery: Partial<Delivery>, managed: readonly string[], inspect: Inspection): void {
  inspect.keys(at(), delivery, KEYS);
  if (!isMap(delivery as unknown)) return;
  const { engine, source, interval, split, namespace, insecure, decryption, hub, project, destination } = delivery;
  inspect.oneOf(at('engine'), engine, ['flux', 'argo']);
  if (source !== undefined) inspectSource(source, inspect);
  const isInterval = typeof interval === 'string' && (parseDuration(interval) ?? 0) > 0;
  inspect.expect(at('interval'), interval, isInterval, "a duration such as '1m' or '1h30m'");
  const shards = isMap(split) && Object.keys(split).length === 1 ? split.shards : undefined;
  const isShards = Number.isInteger(shards) && Number(shards) >= 1 && Number(shards) <= MAX_SHARDS;
  inspect.expect(
    at('split'),
    split,
    split === false || split === 'template' || isShards,
    `'template', or { shards: N } with N from 1 to ${MAX_SHARDS}`,
  );
  if (namespace !== undefined) inspect.name(at('namespace'), namespace);
  inspect.expect(at('insecure'), insecure, typeof insecure === 'boolean', 'true or false');

  inspect.keys(at('decryption'), decryption, ['provider', 'secretRef']);
  inspect.oneOf(at('decryption', 'provider'), decryption?.provider, ['sops']);
  inspectReference(at('decryption', 'secretRef'), decryption?.secretRef, inspect);
  for (const key of ['secretRef', 'certSecretRef'] as const) inspectReference(at(key), delivery[key], inspect);

  if (hub !== false) inspect.oneOf(at('hub'), hub, managed);
  inspect.expect(at('project'), project, typeof project === 'string' && isDnsSubdomain(project), "a project's name");
  const entries = isMap(destination) ? Object.entries(destination) : [];
  const isDestination =
    entries.length === 1 &&
    entries.every(([key, value]) => /^(?:name|server)$/.test(key) && value && typeof value === 'string');
  inspect.expect(at('destination'), destination, isDestination, 'either { name } or { server }');
}

/** Checks that settings which are each sound make a whole. */
export function inspectFit(delivery: Delivery, inspect: Inspection): void {
  const { engine, source, provider } = delivery;
  if (engine === undefined || source === undefined) {
    inspect.error(at(), 'a delivery needs an engine and a source', 'Set both, here or on the fleet.');
    return;
  }
  for (const key of ENGINE_KEYS[engine === 'flux' ? 'argo' : 'flux']) {
    if (!delivery[key]) continue;
    const hint =
      engine === 'argo' ? 'Remove it. Argo CD finds credentials in its own repository Secrets.' : 'Remove it.';
    inspect.error(at(key), `${engine === 'flux' ? 'Flux' : 'Argo CD'} has no such setting`, hint);
  }
  inspect.oneOf(at('provider'), provider, PROVIDERS['oci' in source ? 'oci' : 'git']);
  for (const key of ['insecure', 'certSecretRef'] as const) {
    if ('git' in source && delivery[key]) inspect.error(at(key), 'this is for a registry, not for git', 'Remove it.');
  }
}

function inspectReference(path: FieldPath, reference: unknown, inspect: Inspection): void {
  const name = isMap(reference) && Object.keys(reference).length === 1 ? reference.name : reference;
  inspect.expect(path, reference, typeof name === 'string' && isDnsSubdomain(name), "a Secret's name");
}
