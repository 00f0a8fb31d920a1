import { z } from 'zod';
import { type DataMap, type FieldPath, isMap } from '../../core/data';
import { FleetError, fail } from '../../core/errors';
import { Field, type Located } from '../../core/field';
import type { Problem } from '../../core/problem';
import { checkSettings, listOf, settings, settingsOf, textThat } from '../../core/settings';
import { formatTimestamp, parseTimestamp } from '../../core/time';
import { readYamlDocuments } from '../../formats/manifest-reader';
import { isReleaseName } from '../releases/names';
import type { Pause, Pin, RolloutState } from './model';

// This is a stored format: files written by any earlier version must stay readable.
export const ROLLOUT_FORMAT = 1;

/** In the format of a template's file. It holds only the pause of the whole fleet. */
export const FLEET_ROLLOUT_FILE = 'apps/rollout.yaml';

const release = textThat(isReleaseName, "a release's name, such as v2");
const since = textThat((text) => parseTimestamp(text) !== undefined, 'a time such as 2027-01-31T12:00:00Z')
  .transform((text) => formatTimestamp(parseTimestamp(text) as Date))
  .optional();

const pinSchema = settingsOf<Pin>()({
  release,
  since,
  previous: release.optional(),
  forced: z.boolean().optional(),
  reason: z.string('text in quotes').optional(),
  verified: listOf(z.string('text in quotes')).optional(),
  onTrial: z.boolean().optional(),
});

// `z.record` would skip the key `__proto__` without a word.
const pinsSchema = z
  .custom<DataMap>(isMap, 'a map')
  .transform((pins) => new Map(Object.entries(pins)))
  .pipe(z.map(z.string(), z.preprocess(pinFields, pinSchema)))
  .transform((pins) => Object.fromEntries(pins));

const rolloutSchema = settings({
  version: z.unknown(),
  waves: pinsSchema.nullish(),
  holds: pinsSchema.nullish(),
  rolledBack: listOf(release, 'a list such as [v3]').nullish(),
  head: z.preprocess(pinFields, settings({ release, since })).nullish(),
  paused: settingsOf<Pause>()({ since, reason: z.string('text in quotes') }, 'a map with a "reason"').nullish(),
});

/** A pin that is written by hand may be a release's name alone, and may leave keys empty. */
function pinFields(pin: unknown): unknown {
  return isMap(pin) ? Object.fromEntries(Object.entries(pin).filter(([, value]) => value !== null)) : { release: pin };
}

/** Reads a `rollout.yaml`, and throws all that is wrong with its form. */
export function parseRollout(text: string, file: string): Located & { readonly state: RolloutState } {
  const documents = readYamlDocuments(text, file).filter(({ value }) => value !== null);
  const [document] = documents;
  const data = document?.value;
  if (document === undefined || documents.length > 1 || !isMap(data) || !/^[1-9]\d*$/.test(String(data.version))) {
    fail('this is not a rollout: it needs one map, with "version: 1"', { file, line: 1, hint: 'Restore it from git.' });
  }
  const locate = (path: FieldPath = []): { file: string; line: number } => ({ file, line: document.lineOf(path) });
  if (Number(data.version) > ROLLOUT_FORMAT) {
    fail(`the file has version ${data.version}, and this cdk8s-fleet reads only up to version ${ROLLOUT_FORMAT}`, {
      ...locate(['version']),
      hint: 'Upgrade cdk8s-fleet to the version that wrote the file.',
    });
  }
  const problems: Problem[] = [];
  const parsed = checkSettings(rolloutSchema, data, Field.into(problems, locate));
  if (parsed === undefined) throw new FleetError(problems);
  const { waves, holds, rolledBack, head, paused } = parsed;
  const state = { waves: waves ?? {}, holds: holds ?? {}, rolledBack: rolledBack ?? [], ...(head && { head }) };
  return { state: { ...state, ...(paused && { paused }) }, locate };
}
