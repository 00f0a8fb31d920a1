import type { DataMap } from '../../core/data';
import { formatDuration } from '../../core/duration';
import type { KubeObject } from '../../kubernetes/objects';
import { type SyncUnit, syncName } from '../layout';
import type { NameReference } from '../settings';
import { type SyncTarget, sourcePath, syncMetadata } from '../sync-target';

const DAY_MS = 86_400_000;
const LONGEST_RETRY_MS = 60_000;

/** The source, the root's Kustomization, and then those of the other units. */
export function fluxObjects(target: SyncTarget): KubeObject[] {
  const source = sourceOf(target);
  return [source, ...[target.root, ...target.units].map((unit) => kustomizationOf(target, unit, source))];
}

function sourceOf(target: SyncTarget): KubeObject {
  const { source, intervalMs, settings } = target.delivery;
  const address =
    source.type === 'git'
      ? { url: source.url, ref: { branch: source.branch } }
      : { url: `oci://${source.repository}`, ref: { tag: source.tag }, ...(source.insecure && { insecure: true }) };
  return {
    apiVersion: 'source.toolkit.fluxcd.io/v1',
    kind: source.type === 'git' ? 'GitRepository' : 'OCIRepository',
    metadata: syncMetadata(target, syncName(target.fleet, target.cluster)),
    spec: {
      interval: goDuration(intervalMs),
      ...address,
      ...(settings.provider && { provider: settings.provider }),
      ...reference('secretRef', settings.secretRef),
      ...reference('certSecretRef', settings.certSecretRef),
    },
  };
}

/** With `wait`, one bad instance would hold a worker. With `force`, a mistake would delete the live object. */
function kustomizationOf(target: SyncTarget, unit: SyncUnit, source: KubeObject): KubeObject {
  const { intervalMs, settings } = target.delivery;
  const { decryption } = settings;
  return {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: syncMetadata(target, unit.name),
    spec: {
      interval: goDuration(intervalMs),
      retryInterval: goDuration(Math.min(intervalMs, LONGEST_RETRY_MS)),
      timeout: '5m',
      sourceRef: { kind: source.kind, name: source.metadata.name },
      path: `./${sourcePath(target.delivery, unit)}`,
      prune: true,
      deletionPolicy: 'Orphan',
      // The root makes the namespaces.
      ...(unit !== target.root && { dependsOn: [{ name: target.root.name }] }),
      ...(decryption && { decryption: { provider: 'sops', ...reference('secretRef', decryption.secretRef) } }),
    },
  };
}

function reference(key: string, secret: string | NameReference | undefined): DataMap {
  return secret === undefined ? {} : { [key]: { name: typeof secret === 'string' ? secret : secret.name } };
}

/** Go's durations have no days. */
function goDuration(milliseconds: number): string {
  if (milliseconds < DAY_MS) return formatDuration(milliseconds);
  const rest = milliseconds % 3_600_000;
  return `${Math.floor(milliseconds / 3_600_000)}h${rest === 0 ? '' : formatDuration(rest)}`;
}
