import { displaySource } from '../core/call-site';
import { type DataMap, isMap } from '../core/data';
import type { Problems } from '../core/field';
import { nodeOf } from '../core/schema-node';
import { reportExpected } from '../core/settings';
import { quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import { DNS_LABEL_RULE, isDnsLabel } from '../kubernetes/names';
import { matches } from '../kubernetes/selector';
import { hideParts } from '../secrets/texts';
import { secretTexts, withoutSecrets } from '../secrets/values';
import type { DefaultsLayer, PlacedInstance, ResolvedInstance, ValueLayer } from './model';
import { parseValues } from './values/parse-values';
import { holdsWritten, readValues } from './values/read-values';

/** Works out an instance's values and namespace. Both can run the user's code, which may throw. */
export function resolveInstance(
  placed: PlacedInstance,
  defaults: readonly DefaultsLayer[],
  problems: Problems,
): ResolvedInstance | undefined {
  const { props } = placed.declared;
  if (props.values !== undefined && !isMap(props.values)) {
    reportExpected('a map of values', props.values, problems.about(placed.declared, placed.id).at('values'));
    return undefined;
  }
  let parsed: ReturnType<typeof parseValues>;
  try {
    const layers = readLayers(placed, layersOf(placed, defaults), problems);
    if (layers === undefined) return undefined;
    parsed = parseValues(placed, layers, problems);
    if (parsed === undefined || !placed.isValid) return undefined;
    const { values, ignoredValues } = parsed;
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
function layersOf(instance: PlacedInstance, defaults: readonly DefaultsLayer[]): ValueLayer[] {
  const layers: ValueLayer[] = defaults.filter(
    ({ template, selector }) =>
      template === instance.template.name && matches(selector, instance.cluster.labels, instance.labels),
  );
  const { declared } = instance;
  const { values } = declared.props;
  if (values !== undefined) layers.push({ layer: 'instance', values, locate: (field) => declared.locate(field) });
  return layers;
}

/** Gives the scalars from data files their types. Nothing comes back if one of them is ambiguous. */
function readLayers(placed: PlacedInstance, layers: ValueLayer[], problems: Problems): ValueLayer[] | undefined {
  const before = problems.list.length;
  const read = layers.map((layer) => {
    const isFromFile = layer.layer === 'instance' ? placed.declared.origin !== undefined : holdsWritten(layer.values);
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
