import { valueAt } from '../../core/data';
import { type Field, reportNotOneOf } from '../../core/field';
import { isDnsSubdomain } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { isCrd } from '../../kubernetes/objects';
import { asStoredCrd } from '../../kubernetes/stored-crd';
import { isEncrypted } from '../../secrets/objects';
import type { DeliveredCluster, Engine, Limit, Schemas, SchemaTools } from '../engine';
import { type SyncTarget, type SyncUnit, sourcePath, syncMetadata } from '../layout';
import type { Delivery, ResolvedDelivery } from '../settings';
import { HOOK, optionsIn, SYNC_OPTIONS, withSyncOptions } from './annotations';
import { checkNotExcluded } from './exclusions';
import { ignoring } from './ignore';
import { ordering, RETRIES } from './order';
import { recreates } from './recreate';
import { matches, readStatus } from './status';

export interface ArgoSettings {
  /** Argo CD: the cluster of this fleet on which it runs. `false` undoes the fleet's setting. @default the cluster itself */
  readonly hub?: string | false;
  /** Argo CD: the AppProject. @default 'default' */
  readonly project?: string;
  /** Argo CD: how it knows the cluster. @default the cluster's name on a hub, and otherwise its own cluster */
  readonly destination?: { readonly name: string } | { readonly server: string };
  /** Argo CD: the kinds that you have taken off its stock `resource.exclusions`, such as `Endpoints`. */
  readonly includedKinds?: readonly string[];
}

type Destination = NonNullable<ArgoSettings['destination']>;

const OWN_SERVER = 'https://kubernetes.default.svc';

const LIMITS: readonly Limit[] = [
  {
    severity: 'error',
    most: 10_000_000,
    unit: 'bytes',
    reason: 'Argo CD refuses an Application of more than',
    measure: ({ text }) => Buffer.byteLength(text),
  },
  {
    severity: 'warning',
    most: 3_000,
    unit: 'objects',
    reason: "Argo CD's syncs are reported to fail near",
    measure: ({ objects }) => objects.length,
  },
];

export const argo: Engine<ArgoSettings> = {
  title: 'Argo CD',
  defaultNamespace: 'argocd',
  settings,
  otherSettingsHint: 'Argo CD finds credentials in its own repository Secrets.',
  checkSettings,
  hubOf: ({ hub }) => hub || undefined,
  settingsForAlias: (name) => ({ destination: { name } }),
  checkClusters: checkDestinations,
  syncObjects: (target) => [target.root, ...target.units].map((unit) => applicationOf(target, unit)),
  fixedFields: [
    ['metadata', 'finalizers'],
    ['spec', 'source', 'path'],
    ['spec', 'source', 'directory'],
    ['spec', 'sources'],
    ['spec', 'destination'],
  ],
  specFields: {
    Application: 'destination ignoreDifferences info project revisionHistoryLimit source syncPolicy'.split(' '),
  },
  ignoring,
  ordering,
  // A CRD's `versions` are compared as a whole, so one field that the server drops would keep it OutOfSync for ever.
  withApplyOptions: (object, origin) => withSyncOptions(isCrd(object) ? asStoredCrd(object) : object, origin),
  limits: LIMITS,
  checkObject,
  fileRules: [
    {
      pattern: /(?:^|\/)(?:kustomization\.ya?ml|Kustomization|[^/]*Chart\.yaml|\.argocd-source[^/]*\.yaml)$/,
      effect: 'read the whole folder differently with a file of this name in it',
    },
  ],
  keepAnnotations: {
    // Without this, the Application is out of sync once the object has left dist/.
    'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
    [SYNC_OPTIONS]: 'Prune=false,Delete=false',
  },
  keeps,
  hookAnnotation: HOOK,
  recreates,
  fieldManager: 'argocd-controller',
  stepAnnotation: 'argocd.argoproj.io/sync-wave',
  optionAnnotations: [SYNC_OPTIONS, 'argocd.argoproj.io/compare-options'],
  syncKind: 'Application',
  pathOf: (object) => valueAt(object, ['spec', 'source', 'path']),
  addressOf: ({ object }) => ({
    url: String(valueAt(object, ['spec', 'source', 'repoURL'])),
    revision: String(valueAt(object, ['spec', 'source', 'targetRevision'])),
  }),
  matches,
  readStatus,
};

function settings({ z, textThat }: SchemaTools): Schemas<ArgoSettings> {
  const name = textThat(Boolean, "the cluster's name in Argo CD");
  const server = textThat(Boolean, "the URL of the cluster's API server");
  return {
    hub: z
      .union([z.literal(false), z.string()], "the name of one of the fleet's clusters, or false")
      .describe('The cluster on which Argo CD runs')
      .optional(),
    includedKinds: z.array(textThat(Boolean, "a kind such as 'Endpoints'")).optional(),
    project: textThat(isDnsSubdomain, "a project's name").optional(),
    destination: z
      .union([z.strictObject({ name }), z.strictObject({ server })], 'either { name } or { server }')
      .optional(),
  };
}

function checkSettings({ hub = false }: Delivery, field: Field, clusters: readonly string[]): void {
  if (hub !== false && !clusters.includes(hub)) reportNotOneOf(clusters, hub, field.at('hub'));
}

/** Finds clusters that one Argo CD would deliver to the same place. */
function checkDestinations(clusters: readonly DeliveredCluster[]): void {
  const owners = new Map<string, string>();
  for (const { name, delivery, field } of clusters) {
    const destination = destinationOf(name, delivery);
    const place = 'name' in destination ? destination.name : destination.server.replace(/\/+$/, '');
    const isHost = place === 'in-cluster' || place === OWN_SERVER;
    const key = `${delivery.host} ${place}`;
    const owner = isHost ? delivery.host : (owners.get(key) ?? name);
    owners.set(key, owner);
    if (owner === name) continue;
    const message = `the clusters "${owner}" and "${name}" have the same destination, so one would get the objects of both`;
    field.at('destination').error(message, 'Set `destination` on each cluster, not on the fleet, or leave it out.');
  }
}

function destinationOf(cluster: string, { host, settings }: ResolvedDelivery): Destination {
  return { ...(settings.destination ?? (host === cluster ? { server: OWN_SERVER } : { name: cluster })) };
}

/** It has no finalizer, so deleting it deletes nothing else. */
function applicationOf(target: SyncTarget, unit: SyncUnit): KubeObject {
  const { cluster, delivery } = target;
  const { source, settings } = delivery;
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: syncMetadata(target, unit.name),
    spec: {
      project: settings.project ?? 'default',
      source: {
        repoURL: source.type === 'git' ? source.url : `oci://${source.repository}`,
        targetRevision: source.type === 'git' ? source.branch : source.tag,
        path: sourcePath(delivery, unit) || '.',
        directory: { recurse: true },
      },
      destination: destinationOf(cluster, delivery),
      syncPolicy: {
        automated: { prune: true, selfHeal: true },
        // In the background, an Application that prunes itself does not wait for its own deletion.
        syncOptions: ['ApplyOutOfSyncOnly=true', 'PrunePropagationPolicy=background'],
        // Argo CD gives up on a revision after the last retry. With `refresh`, each retry takes the latest revision,
        // which may hold a fix.
        retry: {
          limit: unit === target.root ? RETRIES.root : RETRIES.unit,
          refresh: true,
          backoff: { duration: '5s', factor: 2, maxDuration: '1m' },
        },
      },
    },
  };
}

function checkObject(object: KubeObject, field: Field, delivery: Delivery): void {
  checkNotExcluded(object, field, delivery);
  if (!isEncrypted(object)) return;
  field.at('sops').error('Argo CD cannot decrypt what SOPS encrypted', 'Refer to a Secret that is made elsewhere.');
}

function keeps(object: KubeObject): boolean {
  return optionsIn(object, SYNC_OPTIONS).includes('Prune=false');
}
