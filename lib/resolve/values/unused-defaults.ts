import type { DataMap } from '../../core/data';
import type { Problems } from '../../core/field';
import { nodeOf } from '../../core/schema-node';
import { matches } from '../../kubernetes/selector';
import type { DefaultsLayer, ResolvedCluster } from '../model';
import { problemsOfPart } from './parse-values';
import { holdsWritten, readValues } from './read-values';
import { checkRenames } from './renames';
import type { SharedValues } from './shared-values';

/** Checks the entries that no instance checks: they select none, or only those whose release holds older ones. */
export function checkUnusedDefaults(
  shared: SharedValues,
  clusters: readonly ResolvedCluster[],
  problems: Problems,
): void {
  const { rollout } = shared;
  const isUsed = (entry: DefaultsLayer, { instances }: ResolvedCluster): boolean =>
    instances.some(
      (one) =>
        one.stage.rollout === rollout &&
        shared.layersFor(one).includes(entry) &&
        matches(entry.selector, one.cluster.labels, one.labels),
    );
  const unused = [
    ...[...shared.fleet, ...shared.files.values].filter((entry) => !clusters.some((one) => isUsed(entry, one))),
    ...clusters.flatMap((one) => (shared.clusters.get(one.name) ?? []).filter((entry) => !isUsed(entry, one))),
  ];

  const version = nodeOf(rollout.template.values);
  // Two clusters can share one entry.
  for (const entry of new Map(unused.map((one) => [one.values, one])).values()) {
    const field = problems.aboutDefaults(entry);
    const values = holdsWritten(entry.values)
      ? readValues(entry.values, version, (path, message, hint) =>
          field.atPath(['values', ...path]).error(message, hint),
        )
      : entry.values;
    if (!field.isValid) continue;
    const found = problemsOfPart(version, values as DataMap, rollout.schemas, shared.formerSchemas);
    for (const { path, message, hint } of found.problems) field.atPath(['values', ...path]).error(message, hint);
    if (!found.hasIgnored) continue;
    for (const other of [...rollout.schemas, ...shared.formerSchemas()]) {
      if (field.isValid) checkRenames(values, { version, other, reader: 'the working copy' }, field);
    }
  }
}
