import { parseDuration } from '../../core/duration';
import { type Field, reportNotOneOf } from '../../core/field';
import { isDnsSubdomain } from '../../kubernetes/names';
import type { Schemas, SchemaTools } from '../engine';
import type { Delivery, DeliverySource, NameReference } from '../settings';

/** Whose signatures Flux accepts. Give one of the two. */
export interface Verification {
  /** The Secret with the public keys: cosign's for a registry, or the authors' for git. */
  readonly secretRef?: string | NameReference;
  /** For keyless signatures in a registry: regular expressions for who signed. */
  readonly matchOIDCIdentity?: readonly { readonly issuer: string; readonly subject: string }[];
}

export interface FluxSettings {
  /** Flux: the Secret with the source's credentials. */
  readonly secretRef?: string | NameReference;
  /** Flux: the Secret with a registry's private CA. */
  readonly certSecretRef?: string | NameReference;
  /** Flux: the cloud whose workload identity opens the source, or `github` for a GitHub App in `secretRef`. */
  readonly provider?: 'generic' | 'aws' | 'azure' | 'gcp' | 'github';
  /** Flux: decrypts what SOPS encrypted. */
  readonly decryption?: { readonly provider?: 'sops'; readonly secretRef?: string | NameReference };
  /** Flux: applies only what is signed. `false` undoes the fleet's setting. */
  readonly verify?: Verification | false;
  /** Flux: the ServiceAccount that applies the objects, in the sync objects' namespace. @default Flux's own */
  readonly serviceAccountName?: string;
  /** Flux: how often a Kustomization corrects drift. A new revision does not wait for it. @default the `interval` */
  readonly kustomizationInterval?: string;
  /** Flux: the version on the cluster, such as '2.9'. Synth refuses what it lacks. @default the oldest, 2.6 */
  readonly fluxVersion?: string;
}

const PROVIDERS = { oci: ['generic', 'aws', 'azure', 'gcp'], git: ['generic', 'azure', 'github'] } as const;

/** Flux asks a cloud for a login only to that cloud's own registries. */
const CLOUD_REGISTRIES: Readonly<Record<string, readonly [title: string, host: RegExp]>> = {
  aws: ['Amazon ECR', /\.dkr[.-]ecr|^public\.ecr\.aws$/],
  azure: ['Azure Container Registry', /\.azurecr\.\w+$/],
  gcp: ['Google Artifact Registry', /(?:^|\.)gcr\.io$|-docker\.pkg\.dev$|^docker\.s3nsregistry\.fr$/],
};

export function settings({ z, settingsOf, textThat }: SchemaTools): Schemas<FluxSettings> {
  const name = textThat(isDnsSubdomain, "a Secret's name");
  const secret = z.union([name, settingsOf<NameReference>()({ name })], "a Secret's name").optional();
  const pattern = textThat(Boolean, 'a regular expression');
  const verification = z.strictObject({
    secretRef: secret,
    matchOIDCIdentity: z.array(z.strictObject({ issuer: pattern, subject: pattern })).optional(),
  });
  return {
    secretRef: secret,
    certSecretRef: secret,
    // `checkSettings` checks it, since the choices depend on the source.
    provider: z
      .custom<NonNullable<FluxSettings['provider']>>()
      .meta({ type: 'string', enum: [...new Set([...PROVIDERS.oci, ...PROVIDERS.git])] })
      .optional(),
    decryption: settingsOf<NonNullable<FluxSettings['decryption']>>()({
      provider: z.literal('sops').optional(),
      secretRef: secret,
    }).optional(),
    verify: z.union([z.literal(false), verification], '{ secretRef }, { matchOIDCIdentity } or false').optional(),
    serviceAccountName: textThat(isDnsSubdomain, "a ServiceAccount's name").optional(),
    kustomizationInterval: textThat((text) => (parseDuration(text) ?? 0) > 0, "a duration such as '10m'")
      .describe('How often Flux corrects drift, such as 10m')
      .optional(),
    fluxVersion: textThat((text) => (minorOf(text) ?? 0) >= 6, "a string such as '2.8', from 2.6 up").optional(),
  };
}

/** The 8 of `2.8` or `v2.8.3`. */
export function minorOf(version: string): number | undefined {
  const minor = /^v?2\.(\d+)(?:\.\d+)?$/.exec(version)?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** `flux bootstrap` stores its deploy key under this name. */
export function settingsForSource(source: DeliverySource): FluxSettings {
  return isSsh(source) ? { secretRef: 'flux-system' } : {};
}

/** Finds settings that Flux's CRDs accept, and with which its source then never becomes ready. */
export function checkSettings(delivery: Delivery, field: Field): void {
  const { source, secretRef, certSecretRef, verify } = delivery;
  checkProvider(delivery, field.at('provider'));
  if ('git' in source && certSecretRef) {
    field.at('certSecretRef').error('this is for a registry, not for git', 'Remove it.');
  }
  if (isSsh(source) && !secretRef) {
    const hint = 'Set secretRef to a Secret with "identity" and "known_hosts", or use an https:// address.';
    field.at('source').error('Flux cannot clone over SSH without a key', hint);
  }
  if (verify) checkVerification(verify, source, field.at('verify'));
}

function checkProvider({ source, provider = 'generic', secretRef }: Delivery, field: Field): void {
  const providers: readonly string[] = PROVIDERS['oci' in source ? 'oci' : 'git'];
  if (!providers.includes(provider)) {
    reportNotOneOf(providers, provider, field);
  } else if ('oci' in source) {
    const [title, pattern] = CLOUD_REGISTRIES[provider] ?? [];
    const [host = ''] = source.oci.repository.replace(/^oci:\/\//, '').split(/[:/]/);
    // With a Secret, Flux does not ask the cloud.
    if (secretRef || pattern === undefined || pattern.test(host)) return;
    field.error(`"${provider}" logs in only to ${title}, which ${host} is not`, 'Remove it, and set secretRef.');
  } else if (provider !== 'generic' && isSsh(source)) {
    field.error(`"${provider}" gives a token, which SSH cannot use`, 'Use an https:// address, or remove it.');
  } else if (provider === 'github' && !secretRef) {
    const hint = "Set secretRef to the Secret with the App's id, installation and private key.";
    field.error('"github" logs in as a GitHub App, and there is no secretRef', hint);
  }
}

function checkVerification({ secretRef, matchOIDCIdentity }: Verification, source: DeliverySource, field: Field): void {
  if ('git' in source && (matchOIDCIdentity || !secretRef)) {
    field.error("Flux verifies a commit only with its author's public key", 'Give { secretRef }.');
  } else if (secretRef && matchOIDCIdentity) {
    field.error('with a key, Flux does not look at matchOIDCIdentity', 'Give one of the two.');
  } else if (!secretRef && !matchOIDCIdentity?.length) {
    field.error("this would accept anyone's signature", 'Give secretRef, or at least one entry in matchOIDCIdentity.');
  }
}

function isSsh(source: DeliverySource): boolean {
  return 'git' in source && source.git.url.startsWith('ssh://');
}
