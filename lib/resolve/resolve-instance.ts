import type { Instance } from '../config/instance';
import { displaySource } from '../core/call-site';
import { type DataMap, isMap } from '../core/data';
import type { Problems } from '../core/field';
import { nodeOf, type SchemaNode } from '../core/schema-node';
import { reportExpected } from '../core/settings';
import { quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import { DNS_LABEL_RULE, isDnsLabel } from '../kubernetes/names';
import { matches } from '../kubernetes/selector';
import { hideParts } from '../secrets/texts';
import { secretTexts, withoutSecrets } from '../secrets/values';
import type { DefaultsLayer, PlacedInstance, ResolvedInstance, ValueLayer } from './model';
import { HEAD, releaseNumber } from './releases/names';
import { withoutHalfMaps } from './values/half-maps';
import { parseValues } from './values/parse-values';
import { holdsWritten, readValues } from './values/read-values';
import { checkRenames } from './values/renames';
import type { SharedValues } from './values/shared-values';

/** Works out an instance's values and namespace. Both can run the user's code, which may throw. */
export function resolveInstance(
  placed: PlacedInstance,
  shared: SharedValues,
  problems: Problems,
): ResolvedInstance | undefined {
  const { props, adjustment } = placed.declared;
  const entries = adjustment ? [placed.declared, adjustment] : [placed.declared];
  for (const entry of entries) {
    if (entry.props.values === undefined || isMap(entry.props.values)) continue;
    reportExpected('a map of values', entry.props.values, problems.about(entry, placed.id).at('values'));
    return undefined;
  }
  let parsed: ReturnType<typeof parseValues>;
  try {
    const layers = readLayers(placed, layersOf(placed, entries, shared), problems);
    if (layers === undefined) return undefined;
    parsed = parseValues(placed, layers, problems, shared.formerSchemas);
    if (parsed === undefined || !placed.isValid) return undefined;
    const { values, ignoredValues } = parsed;
    const { schemas } = placed.stage.rollout;
    const others = ignoredValues.length === 0 ? [] : [...schemas, ...shared.formerSchemas()];
    if (schemas.length > 1 && !survivesRenames(placed, layers, others, problems)) return undefined;
    const namespace = props.namespace ?? namespaceOf(placed, values);
    if (!isDnsLabel(namespace)) {
      const shown = hideParts(quote(namespace), secretTexts(nodeOf(placed.template.values), values));
      const message = `the template's \`namespace\` gave ${shown}, which is not a valid name`;
      problems.about(placed.template, placed.id).at('namespace').error(message, DNS_LABEL_RULE);
      return undefined;
    }
    const { annotations = {}, patches = [] } = props;
    // The spread goes last: adding keys after one is several times slower.
    return { namespace, annotations, patches, values, ignoredValues, layers, ...placed };
  } catch (thrown) {
    const details = { ...displaySource(problems.root, placed.template.locate()), instance: placed.id };
    const found = problemsOfThrow(thrown, "the template's schema or namespace", problems.root, details);
    problems.list.push(
      ...(parsed ? withoutSecrets(found, { template: placed.template, values: parsed.values }) : found),
    );
    return undefined;
  }
}

/** The layers of an instance's values, lowest first. */
function layersOf(instance: PlacedInstance, entries: readonly Instance[], shared: SharedValues): ValueLayer[] {
  const selects = ({ selector }: DefaultsLayer): boolean => matches(selector, instance.cluster.labels, instance.labels);
  const layers: ValueLayer[] = shared.layersFor(instance).filter(selects);
  for (const entry of entries) {
    const { values } = entry.props;
    if (values !== undefined) layers.push({ layer: 'instance', values, locate: (field) => entry.locate(field) });
  }
  if (!layers.some(({ isMarkedPart }) => isMarkedPart)) return layers;
  const today = shared.todayOn(instance.cluster.name).filter(selects);
  return withoutHalfMaps(layers, today, nodeOf(instance.template.values));
}

/** Whether the instance's version gets each value that is meant for it, and so would one that it is rolled back to. */
function survivesRenames(
  { id, template, stage }: PlacedInstance,
  layers: readonly ValueLayer[],
  others: readonly SchemaNode[],
  problems: Problems,
): boolean {
  const { release = HEAD, rollout } = stage;
  const own = nodeOf(template.values);
  const reader = release === HEAD ? 'the working copy' : `the release ${release}`;
  const older = [...rollout.pinned].filter(
    ([name]) => release === HEAD || releaseNumber(name) < releaseNumber(release),
  );
  return layers.every((layer) => {
    if (layer.isFrozen) return true;
    const field = problems.about(layer, id);
    for (const other of others) if (field.isValid) checkRenames(layer.values, { version: own, other, reader }, field);
    // An older release has defaults of its own.
    for (const [name, { template: earlier }] of layer.layer === 'instance' ? older : []) {
      const versions = { version: nodeOf(earlier.values), other: own, reader: `after a rollback, ${name}` };
      if (field.isValid) checkRenames(layer.values, versions, field);
    }
    return field.isValid;
  });
}

/** Gives the scalars from data files their types. Nothing comes back if one of them is ambiguous. */
function readLayers(placed: PlacedInstance, layers: ValueLayer[], problems: Problems): ValueLayer[] | undefined {
  const before = problems.list.length;
  const { origin, adjustment } = placed.declared;
  const read = layers.map((layer) => {
    const isFromFile =
      layer.layer === 'instance'
        ? layer.values === (adjustment ?? (origin && placed.declared))?.props.values
        : holdsWritten(layer.values);
    if (!isFromFile) return layer;
    const values = readValues(layer.values, nodeOf(placed.template.values), (path, message, hint) =>
      problems
        .about(layer, placed.id)
        .atPath(['values', ...path])
        .error(message, hint),
    );
    return { ...layer, values: values as DataMap };
  });
  return problems.list.length === before ? read : undefined;
}

export function namespaceOf({ template, name, labels, cluster }: PlacedInstance, values: Readonly<DataMap>): unknown {
  const { namespace = template.name } = template.props;
  if (typeof namespace === 'string') return namespace;
  return namespace({ name, labels, values, cluster } as never);
}
