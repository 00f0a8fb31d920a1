import { type DataMap, formatPath } from '../core/data';
import { failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { Rollout } from '../resolve/rollout/model';
import { markedInInput } from '../secrets/find-marked';
import type { MarkedValue } from '../secrets/stand-ins';

export interface SecretOptions {
  /** Saves values that are marked `secret` in the data file, in clear text. @default false */
  readonly allowPlainSecrets?: boolean;
}

export function refuseSecretValues(rollout: Rollout, values: DataMap, { allowPlainSecrets }: SecretOptions): void {
  if (!allowPlainSecrets) failOnErrors(secretsInClear(rollout, values, 'pass --allow-plain-secrets'));
}

/** An error for each value that the working copy or a pinned release marks as secret, unless the former calls it hidden. */
export function secretsInClear({ template, schemas }: Rollout, values: DataMap, howToAllow: string): Problem[] {
  const today = markedInInput(template.values, values);
  const isOnlyHidden = ({ path }: MarkedValue): boolean =>
    today.findLast((outer) => outer.path.every((key, depth) => key === path[depth]))?.mark === 'hidden';
  const secrets = schemas
    .flatMap(({ schema }) => markedInInput(schema, values))
    .filter((one) => one.mark === 'secret' && !isOnlyHidden(one));
  // A deeper key may be a part of the secret.
  const fields = new Set(secrets.map(({ path }) => formatPath(['values', ...path.slice(0, 1)])));
  const hint = `Have the template refer to a Secret that is made elsewhere. If all who can read the repository may know the value, ${howToAllow}.`;
  return [...fields].map((field) => error('a secret would be saved in clear text in a data file', { field, hint }));
}
