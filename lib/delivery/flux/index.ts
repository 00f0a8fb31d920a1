import { type DataMap, type FieldPath, valueAt } from '../../core/data';
import { formatDuration, parseDuration } from '../../core/duration';
import type { Field } from '../../core/field';
import { groupOf, type KubeObject } from '../../kubernetes/objects';
import { isEncrypted, isSecret } from '../../secrets/objects';
import type { Engine, FileRule, Limit } from '../engine';
import { type SyncTarget, type SyncUnit, sourcePath, syncMetadata, syncName } from '../layout';
import type { Delivery, NameReference } from '../settings';
import { ignoring } from './ignore';
import { ordering } from './order';
import { recreates } from './recreate';
import { checkSettings, type FluxSettings, settings, settingsForSource, type Verification } from './settings';
import { signatureAskedBy } from './signatures';
import { findSource, matches, readStatus } from './status';

const PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const DAY_MS = 86_400_000;
const LONGEST_RETRY_MS = 60_000;
const LOCAL_CONFIG = 'config.kubernetes.io/local-config';
/** kustomize parses its own JSON as YAML, which refuses or rewrites these. */
const LOST_CHARACTERS = /[\x7f-\x9f\ufffe\uffff]/;
const LONGEST_KEY = 1022;

/** kustomize's time grows faster than the square of the count, and Flux builds a unit again at each interval. */
const BUILD_LIMIT: Limit = {
  severity: 'error',
  most: 3_000,
  unit: 'objects',
  reason: 'Flux takes too long to build a Kustomization with more than',
  onlySlows: true,
  measure: ({ objects }) => objects.length,
};

const INVENTORY_LIMIT: Limit = {
  severity: 'error',
  // etcd takes 1.5 MiB, and the rest of the object needs some.
  most: 1_500_000,
  unit: 'bytes of inventory',
  reason: 'Flux cannot store a Kustomization with more than',
  measure: ({ objects }) => objects.reduce((sum, object) => sum + inventoryBytes(object), 0),
};

const FILE_RULES: readonly FileRule[] = [
  {
    pattern: /(?:^|\/)(?:kustomization\.ya?ml|Kustomization|\.sourceignore)$/,
    effect: 'read the whole folder differently with a file of this name in it',
  },
  {
    pattern:
      /(?:^|\/)(?:(?:\.github|\.circleci)\/.*\.ya?ml|(?:cloudbuild|\.sops|\.flux)\.yaml|(?:appveyor|codeship-(?:services|steps)|\.(?:travis|gitlab-ci|drone|goreleaser))\.yml)$/,
    effect: 'drop a file of this name, which other engines apply',
  },
  {
    pattern: /\.json(?:net)?$/,
    effect: 'ignore a file of this type, which other engines apply',
    hint: 'Write it as a .yaml file.',
  },
  { pattern: /\\|\.\.\//, effect: 'fail to unpack a path that holds "\\" or "../"' },
];

const SOURCE_FIELDS =
  'ignore interval provider proxySecretRef ref secretRef serviceAccountName suspend timeout url verify';
const SPEC_FIELDS = {
  GitRepository: `${SOURCE_FIELDS} include recurseSubmodules sparseCheckout`.split(' '),
  OCIRepository: `${SOURCE_FIELDS} certSecretRef insecure layerSelector`.split(' '),
  Kustomization: `buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs
    healthChecks ignore ignoreMissingComponents images interval kubeConfig patches path postBuild prune retryInterval
    serviceAccountName sourceRef suspend targetNamespace timeout wait`.split(/\s+/),
};

export const flux: Engine<FluxSettings> = {
  title: 'Flux',
  defaultNamespace: 'flux-system',
  settings,
  sourceSettings: ['secretRef', 'certSecretRef', 'provider', 'verify'],
  settingsForSource,
  checkSettings,
  syncObjects,
  fixedFields: ['path', 'deletionPolicy', 'targetNamespace', 'namePrefix', 'nameSuffix'].map((key) => ['spec', key]),
  specFields: SPEC_FIELDS,
  ignoring,
  ordering,
  limits: [BUILD_LIMIT, INVENTORY_LIMIT],
  // The rest of the build limit is left for the sync objects.
  mostRootNamespaces: 2_000,
  signatureAskedBy,
  checkObject,
  fileRules: FILE_RULES,
  keepAnnotations: { [PRUNE]: 'disabled' },
  keeps: ({ metadata }) =>
    String(metadata.annotations?.[PRUNE] ?? metadata.labels?.[PRUNE]).toLowerCase() === 'disabled',
  recreates,
  fieldManager: 'kustomize-controller',
  rerunAnnotations: { 'kustomize.toolkit.fluxcd.io/force': 'enabled' },
  syncKind: 'Kustomization',
  pathOf: (object) => valueAt(object, ['spec', 'path']),
  addressOf: ({ source }) => ({
    url: String(valueAt(source, ['spec', 'url'])),
    revision: Object.values(valueAt(source, ['spec', 'ref']) ?? {}).join(' '),
  }),
  sourceOf: findSource,
  matches,
  readStatus,
};

/** The source, the root's Kustomization, and then those of the other units. */
function syncObjects(target: SyncTarget): KubeObject[] {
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
      ...(settings.verify && { verify: verificationOf(settings.verify, source.type) }),
    },
  };
}

function verificationOf({ secretRef, matchOIDCIdentity }: Verification, type: 'git' | 'oci'): DataMap {
  return {
    ...(type === 'git' ? { mode: 'HEAD' } : { provider: 'cosign' }),
    ...reference('secretRef', secretRef),
    ...(matchOIDCIdentity && { matchOIDCIdentity }),
  };
}

/** It sets no `wait`, where one bad instance would block a Flux worker, and no `force`, which deletes live objects. */
function kustomizationOf(target: SyncTarget, unit: SyncUnit, source: KubeObject): KubeObject {
  const { decryption, serviceAccountName, kustomizationInterval } = target.delivery.settings;
  const intervalMs = parseDuration(kustomizationInterval ?? '') ?? target.delivery.intervalMs;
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
      ...(serviceAccountName && { serviceAccountName }),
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

/** The length of an entry in a Kustomization's status, with its comma. */
function inventoryBytes({ apiVersion, kind, metadata }: KubeObject): number {
  const id = `${metadata.namespace ?? ''}_${metadata.name}_${groupOf(apiVersion)}_${kind}`;
  return `{"id":"${id}","v":"${apiVersion.slice(apiVersion.indexOf('/') + 1)}"},`.length;
}

function checkObject(object: KubeObject, field: Field, { decryption }: Delivery): void {
  if ((object.metadata.annotations?.[LOCAL_CONFIG] ?? 'false') !== 'false') {
    const message = 'Flux leaves out an object with this annotation, and prunes it';
    field.atPath(['metadata', 'annotations', LOCAL_CONFIG]).error(message, 'Remove the annotation.');
  }
  if (isEncrypted(object) && decryption === undefined) {
    const hint = "Set decryption: { secretRef: '<the Secret with the key>' } in the delivery.";
    field.at('sops').error('SOPS encrypted this object, and Flux is not set to decrypt it', hint);
  }
  const path = lostField(object);
  if (path !== undefined) {
    const message = `Flux builds with kustomize, which loses a key that is "<<" or over ${LONGEST_KEY} characters, and the characters U+007F to U+009F, U+FFFE and U+FFFF`;
    const hint = `Change the text, or put it in ${isSecret(object) ? 'data' : "a ConfigMap's binaryData"}, as base64.`;
    field.atPath(path).error(message, hint);
  }
}

/** The first field that kustomize would lose. For a key, it is the map that has it. */
function lostField(value: unknown): FieldPath | undefined {
  if (typeof value === 'string') return LOST_CHARACTERS.test(value) ? [] : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const below = lostField(value[index]);
      if (below !== undefined) return [index, ...below];
    }
    return undefined;
  }
  for (const key in value) {
    if (key === '<<' || key.length > LONGEST_KEY || LOST_CHARACTERS.test(key)) return [];
    const below = lostField(value[key as keyof typeof value]);
    if (below !== undefined) return [key, ...below];
  }
  return undefined;
}
