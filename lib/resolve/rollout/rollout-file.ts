import type { Located } from '../../config/instance';
import { type DataMap, type FieldPath, isMap, setOwn } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { Problems } from '../../core/field';
import { formatTimestamp, parseTimestamp } from '../../core/time';
import { readYamlDocuments } from '../../formats/manifest-reader';
import { Inspection } from '../findings';
import { isReleaseName } from '../releases/names';
import type { Pin, RolloutState } from './model';

// This is a stored format: files written by any earlier version must stay readable.
export const ROLLOUT_FORMAT = 1;
const PIN_KEYS = ['release', 'since', 'previous', 'forced', 'reason'];
const RELEASE = "a release's name, such as v2";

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
  const problems = new Problems(undefined);
  const inspect = new Inspection(problems.about({ locate }));
  inspect.keys([], data, ['version', 'waves', 'holds', 'rolledBack', 'head']);
  const { rolledBack = [], head } = withoutNulls(data);
  inspect.expect(
    ['rolledBack'],
    rolledBack,
    Array.isArray(rolledBack) && rolledBack.every(isReleaseName),
    'a list such as [v3]',
  );
  const state = {
    waves: readPins(data, 'waves', inspect),
    holds: readPins(data, 'holds', inspect),
    rolledBack: rolledBack as string[],
    ...(head !== undefined && { head: readPin(head, ['head'], inspect, ['release', 'since']) }),
  };
  failOnErrors(problems.list);
  return { state, locate };
}

function readPins(data: DataMap, section: string, inspect: Inspection): Record<string, Pin> {
  const pins: Record<string, Pin> = {};
  const entries = data[section] ?? {};
  if (!inspect.expect([section], entries, isMap(entries), 'a map')) return pins;
  for (const [key, entry] of Object.entries(entries)) setOwn(pins, key, readPin(entry, [section, key], inspect));
  return pins;
}

function readPin(entry: unknown, at: FieldPath, inspect: Inspection, keys: readonly string[] = PIN_KEYS): Pin {
  // By hand, a release's name alone will do.
  const fields: DataMap = isMap(entry) ? withoutNulls(entry) : { release: entry };
  const { release = null, since, previous, forced, reason } = fields;
  inspect.keys(at, fields, keys);
  inspect.expect([...at, 'release'], release, isReleaseName(release), RELEASE);
  inspect.expect([...at, 'previous'], previous, isReleaseName(previous), RELEASE);
  inspect.expect([...at, 'forced'], forced, typeof forced === 'boolean', 'true or false');
  inspect.expect([...at, 'reason'], reason, typeof reason === 'string', 'text in quotes');
  const moment = typeof since === 'string' ? parseTimestamp(since) : undefined;
  inspect.expect([...at, 'since'], since, moment !== undefined, 'a time such as 2027-01-31T12:00:00Z');
  return { ...fields, ...(moment && { since: formatTimestamp(moment) }) } as Pin;
}

function withoutNulls(map: DataMap): DataMap {
  return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null));
}
