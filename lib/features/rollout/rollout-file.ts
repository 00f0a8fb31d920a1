import * as fs from 'node:fs';
import * as path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isMap, parseDocument } from 'yaml';
import { ownValue } from '../../core/data';
import { FleetError, failOnErrors } from '../../core/errors';
import { error } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import type { Draft } from '../../fleet/change-sources';
import { bomOf, withoutBom } from '../../formats/text';
import type { Project } from '../../project/project';
import { readDataFile } from '../../resolve/files/data-folder';
import type { ResolvedFleet } from '../../resolve/model';
import { rolloutFileOf } from '../../resolve/releases/names';
import type { Pause, Pin, Rollout, RolloutState } from '../../resolve/rollout/model';
import { FLEET_ROLLOUT_FILE, parseRollout, ROLLOUT_FORMAT } from '../../resolve/rollout/rollout-file';

export function findRollout(fleet: ResolvedFleet, template: string): Rollout {
  const rollout = fleet.rollouts.get(template);
  if (rollout !== undefined) return rollout;
  // A problem in its definition or its releases may be why it is missing.
  failOnErrors(fleet.problems);
  const hint = suggest(template, fleet.rollouts.keys());
  throw new FleetError([error(`the fleet has no template ${quote(template)}`, { hint })]);
}

export function saveRollout(
  { edits }: Draft,
  { template, state }: { readonly template: string; readonly state: RolloutState | undefined },
  next: RolloutState,
): void {
  const file = rolloutFileOf(template);
  edits.write(file, rolloutText(edits.read(file), state, next));
}

export const NO_STATE: RolloutState = { waves: {}, holds: {}, rolledBack: [] };

export function readFleetPause({ root, overlay = new Map() }: Project): Pause | undefined {
  const file = FLEET_ROLLOUT_FILE;
  const exists = overlay.has(file) ? overlay.get(file) !== null : fs.existsSync(path.join(root, file));
  return exists ? parseRollout(readDataFile(root, file, overlay), file).state.paused : undefined;
}

export function saveFleetPause({ edits }: Draft, paused: Pause | undefined): void {
  const empty = `# No template is promoted while this is paused. "cdk8s-fleet resume" deletes it.\nversion: ${ROLLOUT_FORMAT}\n`;
  edits.write(FLEET_ROLLOUT_FILE, paused ? rolloutText(empty, undefined, { ...NO_STATE, paused }) : null);
}

const NEW_FILE = `# Which release each wave runs. Changed by release, promote, rollback, hold and unhold.\nversion: ${ROLLOUT_FORMAT}\n`;

/** The text of `rollout.yaml` with a new state. What does not change keeps its place and its comments. */
export function rolloutText(text: string | null, before: RolloutState | undefined, after: RolloutState): string {
  const old = text ?? NEW_FILE;
  // Quoted as YAML 1.1 needs, so that a wave named "no" is read back as text.
  const document = parseDocument(withoutBom(old).replaceAll('\r\n', '\n'), {
    compat: 'yaml-1.1',
    stringKeys: true,
  });
  for (const section of ['waves', 'holds'] as const) {
    const [was, now] = [before?.[section] ?? {}, after[section]];
    if (Object.keys(now).length === 0) {
      document.delete(section);
      continue;
    }
    if (!isMap(document.get(section))) document.set(section, document.createNode({}));
    for (const key of Object.keys(was)) if (!Object.hasOwn(now, key)) document.deleteIn([section, key]);
    for (const [key, pin] of Object.entries(now)) {
      if (isDeepStrictEqual(fieldsOf(pin), fieldsOf(ownValue(was, key)))) continue;
      document.setIn([section, key], document.createNode(fieldsOf(pin)));
    }
  }
  for (const key of ['head', 'paused'] as const) {
    if (after[key] === undefined) document.delete(key);
    else if (!isDeepStrictEqual(fieldsOf(after[key]), fieldsOf(before?.[key]))) {
      document.set(key, document.createNode(fieldsOf(after[key])));
    }
  }
  if (after.rolledBack.length === 0) document.delete('rolledBack');
  else if (!isDeepStrictEqual([...after.rolledBack], [...(before?.rolledBack ?? [])])) {
    document.set('rolledBack', document.createNode(after.rolledBack, { flow: true }));
  }
  const written = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return bomOf(old) + (old.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written);
}

function fieldsOf(pin: Partial<Pin> | undefined): Partial<Pin> {
  const { release, since, previous, forced, reason, onTrial } = pin ?? {};
  const verified = pin?.verified?.length ? [...pin.verified] : undefined;
  return Object.fromEntries(
    Object.entries({ release, since, previous, forced, reason, onTrial, verified }).filter(
      ([, value]) => value !== undefined,
    ),
  );
}
