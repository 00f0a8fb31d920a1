import type { EnvFromSource, EnvVar, EnvVarSource } from 'kubernetes-types/core/v1';
import { type DataMap, type FieldPath, isMap } from '../../core/data';
import { type Faults, isResource, isToken, KEYS, listAt, referredName } from './shape';

/** As the kubelet reads a value: `$$` is an escaped `$`, and a name runs to the next `)`. */
const EXPANSION = /\$\$|\$\(([^)]*)\)/g;
const VALUE_KEYS: ReadonlySet<string> = new Set(['value', 'valueFrom']);
const SHORT_FORMS = [
  { key: 'secret', kind: 'Secret', source: 'secretKeyRef', keys: new Set(['secret', 'key', 'optional']) },
  { key: 'configMap', kind: 'ConfigMap', source: 'configMapKeyRef', keys: new Set(['configMap', 'key', 'optional']) },
];

/** A string, number or boolean as the text that a process sees. Undefined for anything else. */
export function scalarText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  return isToken(value) ? (value as string) : undefined;
}

/** A map of variables as Kubernetes' list, in an order in which every `$(VAR)` expands. */
export function buildEnv(env: DataMap, path: FieldPath, faults: Faults): EnvVar[] {
  const variables: EnvVar[] = [];
  let hasExpansion = false;
  for (const name in env) {
    if (name === '' || name.includes('=')) {
      faults.add([...path, name], 'is not a legal variable name', 'Use a name that is not empty and has no "=".');
    }
    const value = scalarText(env[name]);
    const variable = value === undefined ? fromReference(name, env[name], [...path, name], faults) : { name, value };
    hasExpansion ||= typeof variable.value === 'string' && variable.value.includes('$(');
    variables.push(variable);
  }
  return hasExpansion ? inExpansionOrder(variables, path, faults) : variables;
}

function fromReference(name: string, given: unknown, path: FieldPath, faults: Faults): EnvVar {
  if (typeof given !== 'object' || given === null || !(isMap(given) || 'valueFrom' in given)) {
    faults.addWrongKind(path, given, 'a string, a number, a boolean or a reference such as { secret, key }');
    return { name };
  }
  const reference = given as DataMap;
  for (const { key, kind, source, keys } of SHORT_FORMS) {
    if (!(key in reference)) continue;
    faults.checkKeys(path, reference, keys);
    if (typeof reference.key !== 'string') faults.addWrongKind([...path, 'key'], reference.key, `the ${kind}'s key`);
    const target = referredName(reference[key], kind, [...path, key], faults);
    return { name, valueFrom: { [source]: { name: target, key: reference.key, optional: reference.optional } } };
  }
  if (!('value' in reference || 'valueFrom' in reference))
    return { name, valueFrom: sourceOf(reference, path, faults) };
  faults.checkKeys(path, reference, VALUE_KEYS);
  if (reference.valueFrom !== undefined) {
    if (reference.value !== undefined) faults.addConflict([...path, 'value'], 'valueFrom');
    return { name, valueFrom: sourceOf(reference.valueFrom, [...path, 'valueFrom'], faults) };
  }
  const value = scalarText(reference.value);
  if (value === undefined) faults.addWrongKind([...path, 'value'], reference.value, 'a string');
  return { name, value };
}

function sourceOf(source: unknown, path: FieldPath, faults: Faults): EnvVarSource {
  if (isMap(source) && Object.keys(source).length === 1) faults.checkKeys(path, source, KEYS.envSource);
  else faults.add(path, 'a reference needs exactly one source', `Use one of: ${[...KEYS.envSource].join(', ')}.`);
  return source as EnvVarSource;
}

/** Keeps the order, but moves a variable up to just before the first one that uses it. */
function inExpansionOrder(variables: readonly EnvVar[], path: FieldPath, faults: Faults): EnvVar[] {
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  const ordered = new Set<EnvVar>();
  const trail: string[] = [];
  const place = (variable: EnvVar): void => {
    if (ordered.has(variable)) return;
    const { name, value } = variable;
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(' → ');
      faults.add([...path, name], `variables use each other: ${cycle}`, 'Break the cycle, or write $$(NAME) for text.');
      return;
    }
    trail.push(name);
    for (const match of typeof value === 'string' ? value.matchAll(EXPANSION) : []) {
      const used = byName.get(match[1] ?? '');
      // A variable's own name stands for the value that `envFrom` gave it.
      if (used && used !== variable) place(used);
    }
    trail.pop();
    ordered.add(variable);
  };
  variables.forEach(place);
  return [...ordered];
}

export function buildEnvFrom(sources: readonly object[] | undefined, path: FieldPath, faults: Faults): EnvFromSource[] {
  return listAt(sources, path, faults).map((source, index): EnvFromSource => {
    if (isMap(source)) {
      faults.checkKeys([...path, index], source, KEYS.envFrom);
      return source;
    }
    if (isResource(source)) {
      if (source.kind === 'Secret') return { secretRef: { name: source.name } };
      if (source.kind === 'ConfigMap') return { configMapRef: { name: source.name } };
    } else if (typeof (source as DataMap | null)?._toKube === 'function') {
      return (source as { _toKube(): EnvFromSource })._toKube();
    }
    faults.addWrongKind([...path, index], source, 'a Secret, a ConfigMap, { secretRef } or { configMapRef }');
    return {};
  });
}
