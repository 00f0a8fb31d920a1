import { fail } from '../core/errors';
import { runAll } from './run';

export interface Signing {
  /** A file, or anything else that cosign's `--key` takes. Without one, the signature is keyless. */
  readonly key?: string;
  readonly caFile?: string;
  /** The registry speaks plain HTTP. */
  readonly insecure: boolean;
}

/** One process unlocks the key once, and a command line has a limit. */
const REFERENCES_AT_ONCE = 25;
const INSTALL_HINT = 'Install cosign 3, and make sure that it is on the PATH.';

/** Signs manifests, each given as `<repository>@<digest>`. */
export function cosignSign(references: readonly string[], { key, caFile, insecure }: Signing): void {
  const flags = [
    '--yes',
    // Flux reads the newer format only from 2.8, and from a registry with a private CA only from 2.9.
    '--new-bundle-format=false',
    '--use-signing-config=false',
    // With a key, Flux does not look at the public log, so nothing need be published there.
    ...(key === undefined ? [] : [`--key=${key}`, '--tlog-upload=false']),
    ...(caFile === undefined ? [] : [`--registry-cacert=${caFile}`]),
    ...(insecure ? ['--allow-http-registry'] : []),
  ];
  const jobs = Array.from({ length: Math.ceil(references.length / REFERENCES_AT_ONCE) }, (_, index) => ({
    args: ['sign', ...flags, '--', ...references.slice(index * REFERENCES_AT_ONCE, (index + 1) * REFERENCES_AT_ONCE)],
    input: '',
  }));
  const failed = runAll('cosign', jobs, { installHint: INSTALL_HINT }).find(({ status }) => status !== 0);
  if (failed === undefined) return;
  const said = /^Error: (.*)/m.exec(failed.stderr)?.[1] ?? failed.stderr.split('\n').at(-1);
  const hint = /unknown flag/.test(failed.stderr)
    ? INSTALL_HINT
    : key === undefined
      ? 'Give a --key, or run it in a CI job that has an OIDC token.'
      : 'Check the key, its password in COSIGN_PASSWORD, and your login to the registry.';
  fail(`cosign failed, so no cluster moved: ${said || 'it gave no reason'}`, { hint });
}
