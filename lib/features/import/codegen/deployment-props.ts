import { isDeepStrictEqual } from 'node:util';
import {
  type Expression,
  expressionAt,
  type Field,
  fieldsOf,
  itemsOf,
  literal,
  type Part,
  textAt,
} from '../inferred-template';

interface PropsOptions {
  readonly service: Expression | undefined;
  /** Whether to write `env` as a map. The construct may reorder a map, but never a list. */
  readonly hasEnvMap: boolean;
  /** Whether there is a ConfigMap, whose hash the construct would put on the pods. */
  readonly hasConfig: boolean;
}

const MAIN_SETTINGS = ['image', 'command', 'args', 'envFrom', 'resources'];
const PROBES = ['readiness', 'liveness', 'startup'];

/** `TemplatedDeployment` props for a Deployment. What they cannot express is left out, so the caller must compare. */
export function deploymentProps(deployment: Expression, options: PropsOptions): Expression {
  const metadata = expressionAt(deployment, 'metadata');
  const spec = expressionAt(deployment, 'spec');
  const podMetadata = expressionAt(spec, 'template', 'metadata');
  const pod = expressionAt(spec, 'template', 'spec');
  const [main, ...sidecars] = itemsOf(expressionAt(pod, 'containers')) ?? [];
  const selector = expressionAt(spec, 'selector');
  const matchLabels = expressionAt(selector, 'matchLabels');
  const extras = (items: readonly Part[]): Expression => ({
    type: 'list',
    items: items.map((item) => ({ ...item, value: options.hasEnvMap ? withEnvMap(item.value) : item.value })),
  });
  return mapOf([
    ...pick(metadata, 'name', 'namespace', 'labels', 'annotations'),
    ...field('selector', fieldsOf(selector)?.length === 1 ? (matchLabels ?? selector) : selector),
    ...pick(podMetadata, 'labels').flatMap((labels) => labelsOver(matchLabels, { ...labels, key: 'podLabels' })),
    ...pick(podMetadata, 'annotations').map((annotations) => ({ ...annotations, key: 'podAnnotations' })),
    ...pick(spec, 'replicas', 'strategy'),
    ...(main ? mainContainer(main.value, options.hasEnvMap) : []),
    ...(sidecars.length > 0 ? field('sidecars', extras(sidecars)) : []),
    ...pick(pod, 'initContainers').map((found) => {
      const items = itemsOf(found.value);
      return items ? { ...found, value: extras(items) } : found;
    }),
    ...group('pod', omit(pod, 'containers', 'initContainers')),
    ...group('spec', omit(spec, 'replicas', 'strategy', 'selector', 'template')),
    ...(options.service
      ? field('service', serviceSettings(options.service, metadata, matchLabels))
      : pick(main?.value, 'ports').flatMap(() => field('service', literal(false)))),
    ...field('securityDefaults', literal(false)),
    ...(options.hasConfig ? field('restartOnConfigChange', literal(false)) : []),
  ]);
}

function mainContainer(container: Expression, hasEnvMap: boolean): Field[] {
  const env = hasEnvMap ? pick(withEnvMap(container), 'env').filter(({ value }) => value.type === 'map') : [];
  const probes = PROBES.flatMap((key) => pick(container, `${key}Probe`).map((probe) => ({ ...probe, key })));
  const taken = [...MAIN_SETTINGS, 'ports', ...env.map(({ key }) => key), ...probes.map(({ key }) => `${key}Probe`)];
  if (textAt(container, 'name') === 'main') taken.push('name');
  return [
    ...pick(container, ...MAIN_SETTINGS),
    ...env,
    ...pick(container, 'ports').map(shortPorts),
    ...group('probes', probes),
    ...group('container', omit(container, ...taken)),
  ];
}

/** A single port that has only a number becomes `port`. */
function shortPorts(ports: Field): Field {
  const [only, ...others] = itemsOf(ports.value) ?? [];
  const [number, ...details] = fieldsOf(only?.value) ?? [];
  const isShort =
    number?.key === 'containerPort' && others.length + details.length === 0 && !only?.when && !number.when;
  return isShort ? { ...ports, key: 'port', value: number.value } : ports;
}

/** Turns the container's `env` into a map, if each variable has a unique name and one value or source. */
function withEnvMap(container: Expression): Expression {
  const items = itemsOf(expressionAt(container, 'env')) ?? [];
  const variables = items.flatMap(({ value, when }) => {
    const key = textAt(value, 'name');
    const [source, ...others] = omit(value, 'name');
    return key === undefined || !source || source.when || others.length > 0 ? [] : [{ key, when, value: source.value }];
  });
  if (items.length === 0 || new Set(variables.map(({ key }) => key)).size < items.length) return container;
  return mapOf(omit(container).map((found) => (found.key === 'env' ? { ...found, value: mapOf(variables) } : found)));
}

function serviceSettings(service: Expression, shared?: Expression, matchLabels?: Expression): Expression {
  const metadata = expressionAt(service, 'metadata');
  const [labels = { key: 'labels', value: mapOf([]) }] = pick(metadata, 'labels');
  return mapOf([
    ...pick(metadata, 'name').filter(({ value }) => !isDeepStrictEqual(value, expressionAt(shared, 'name'))),
    ...labelsOver(expressionAt(shared, 'labels'), labels),
    ...pick(metadata, 'annotations'),
    ...omit(expressionAt(service, 'spec')).filter(
      ({ key, value }) => key !== 'selector' || !isDeepStrictEqual(value, matchLabels),
    ),
  ]);
}

/** The labels to set on top of the inherited ones. `null` removes an inherited label. */
function labelsOver(inherited: Expression | undefined, labels: Field): Field[] {
  if (isDeepStrictEqual(inherited, labels.value)) return [];
  const own = fieldsOf(labels.value);
  if (!own) return [labels];
  const base = fieldsOf(inherited) ?? [];
  const added = own.filter((label) => !base.some((other) => isDeepStrictEqual(other, label)));
  const removed = base.filter(({ key }) => !own.some((label) => label.key === key));
  const fields = [...added, ...removed.map(({ key }) => ({ key, value: literal(null) }))];
  return fields.length === 0 ? [] : [{ ...labels, value: mapOf(fields) }];
}

function mapOf(fields: readonly Field[]): Expression {
  return { type: 'map', fields };
}

function field(key: string, value: Expression | undefined): Field[] {
  return value ? [{ key, value }] : [];
}

function group(key: string, fields: readonly Field[]): Field[] {
  return fields.length === 0 ? [] : field(key, mapOf(fields));
}

function pick(map: Expression | undefined, ...keys: string[]): Field[] {
  return keys.flatMap((key) => fieldsOf(map)?.filter((found) => found.key === key) ?? []);
}

function omit(map: Expression | undefined, ...keys: string[]): Field[] {
  return fieldsOf(map)?.filter(({ key }) => !keys.includes(key)) ?? [];
}
