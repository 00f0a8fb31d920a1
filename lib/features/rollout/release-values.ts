import { canonicalJson } from '../../core/canonical-json';
import { type DataMap, formatPath, valueAt } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { nodeOf } from '../../core/schema-node';
import { count, listSome } from '../../core/text';
import type { Draft } from '../../fleet/change-sources';
import { matches } from '../../kubernetes/selector';
import { type FieldEdit, requireKnownValue, withEdit } from '../../project/edit/field-edits';
import { writeYamlMap } from '../../project/edit/instance-file';
import { editYamlFields } from '../../project/edit/yaml-fields';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import { valuesFileOf } from '../../resolve/releases/names';
import type { Rollout } from '../../resolve/rollout/model';
import { readValues } from '../../resolve/values/read-values';
import { splitMarked } from '../../resolve/values/split-values';

const HEADING = '# Values for every instance, which go out with the next release. Changed by "release --set".\n';

/** Edits the values that are kept beside a template, and gives the fleet with them. */
export function storeValues(
  draft: Draft,
  fleet: ResolvedFleet,
  rollout: Rollout,
  edits: readonly FieldEdit[],
): ResolvedFleet {
  const { name, values: schema } = rollout.template;
  const file = valuesFileOf(name);
  function storedIn({ sharedValues, problems }: ResolvedFleet): DataMap {
    const [stored] = sharedValues.get(name)?.files.values ?? [];
    if (stored === undefined) failOnErrors(problems.filter((problem) => problem.file === file));
    return readValues(stored?.values ?? {}, nodeOf(schema)) as DataMap;
  }
  const before = storedIn(fleet);
  for (const { path, value } of edits) {
    if (value !== undefined || valueAt(before, path) === undefined) {
      requireKnownValue({ ...rollout, schemas: [nodeOf(schema)] }, path);
    }
    if (value === '') {
      fail('the value is empty, as it is when a variable of the shell is not set', {
        field: formatPath(['values', ...path]),
        hint: `Give a value, or remove it with --unset. If empty text is meant, write "" in ${file}, and release that.`,
      });
    }
    const [marked] = splitMarked(withEdit({}, { path, value }), [schema]).paths;
    if (marked === undefined) continue;
    fail('a secret or hidden value cannot go into a release', {
      field: formatPath(['values', ...marked]),
      hint: "Set it in `defaults` or in an instance's entry, where it applies at once.",
    });
  }

  const wanted = edits.reduce(withEdit, before);
  if (canonicalJson(wanted) === canonicalJson(before)) return fleet;
  const text = draft.edits.read(file);
  draft.edits.write(file, text === null ? HEADING + writeYamlMap(wanted) : editYamlFields(text, file, edits));
  const edited = resolveProject(draft.edited(), draft);
  if (canonicalJson(storedIn(edited)) === canonicalJson(wanted)) return edited;
  return fail('the value cannot be changed in this file', { file, hint: 'Change it in an editor, and release again.' });
}

/** A value that a cluster or an instance overrides is released, and never gets there. */
export function overridesOf(fleet: ResolvedFleet, template: string, edits: readonly FieldEdit[]): Problem[] {
  const shared = fleet.sharedValues.get(template);
  return edits.flatMap(({ path, value }) => {
    if (value === undefined) return [];
    const ids = fleet.clusters.flatMap(({ name, instances }) =>
      instances
        .filter(({ declared, cluster, labels }) => {
          if (declared.template !== template) return false;
          const defaults = (shared?.clusters.get(name) ?? []).filter((one) =>
            matches(one.selector, cluster.labels, labels),
          );
          const above = [...defaults, declared.props, declared.adjustment?.props];
          return above.some((layer) => valueAt(layer?.values, path) !== undefined);
        })
        .map(({ id }) => id),
    );
    if (ids.length === 0) return [];
    const message = `${formatPath(path)} is overridden for ${count(ids.length, 'instance')}: ${listSome(ids)}`;
    return warning(message, { file: valuesFileOf(template), hint: `"cdk8s-fleet explain ${ids[0]}" shows where.` });
  });
}
