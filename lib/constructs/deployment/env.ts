import type { EnvFromSource } from 'kubernetes-types/core/v1';
import { type DataMap, isMap, setOwn } from '../../core/data';
import type { Field } from '../../core/field';
import type { EnvVar, EnvVarSource } from '../../kubernetes/api-types';
import { checkKeys, isResource, isToken, KEYS, listAt, referredName, reportConflict, reportWrongKind } from './shape';

/** As the kubelet reads a value: `$$` is an escaped `$`, and a name runs to the next `)`. */
const EXPANSION = /\$\$|\$\(([^)]*)\)/g;
export const CONFIG_KEY = /^(?!\.\.|\.$)[-.\w]{1,253}$/;
const VALUE_KEYS: ReadonlySet<string> = new Set(['value', 'valueFrom']);
const SHORT_FORMS = [
  { key: 'secret', kind: 'Secret', source: 'secretKeyRef', keys: new Set(['secret', 'key', 'optional']) },
  { key: 'configMap', kind: 'ConfigMap', source: 'configMapKeyRef', keys: new Set(['configMap', 'key', 'optional']) },
];

/** A string, number or boolean as the text that a process sees. Undefined for anything else. */
function scalarText(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  return isToken(value) ? (value as string) : undefined;
}

/** A map of variables as Kubernetes' list, in an order in which every `$(VAR)` expands. */
export function buildEnv(env: DataMap, field: Field): EnvVar[] {
  const variables: EnvVar[] = [];
  for (const name in env) {
    if (name === '' || name.includes('=')) {
      field.at(name).error('is not a valid variable name', 'Use a name that is not empty and has no "=".');
    }
    const value = scalarText(env[name]);
    variables.push(value === undefined ? fromReference(name, env[name], field.at(name)) : { name, value });
  }
  const hasExpansion = variables.some(({ value }) => typeof value === 'string' && value.includes('$('));
  return hasExpansion ? inExpansionOrder(variables, field) : variables;
}

function fromReference(name: string, given: unknown, field: Field): EnvVar {
  if (typeof given !== 'object' || given === null || !(isMap(given) || 'valueFrom' in given)) {
    reportWrongKind(given, 'a string, a number, a boolean or a reference such as { secret, key }', field);
    return { name };
  }
  const reference = given as DataMap;
  for (const { key, kind, source, keys } of SHORT_FORMS) {
    if (!(key in reference)) continue;
    checkKeys(reference, keys, field);
    if (typeof reference.key !== 'string') reportWrongKind(reference.key, `the ${kind}'s key`, field.at('key'));
    const target = referredName(reference[key], kind, field.at(key));
    return { name, valueFrom: { [source]: { name: target, key: reference.key, optional: reference.optional } } };
  }
  if ('key' in reference && Object.keys(reference).every((key) => key === 'key' || key === 'optional')) {
    field.error('names no Secret or ConfigMap', 'Give `secret` or `configMap` a name that is not undefined.');
    return { name };
  }
  if (!('value' in reference || 'valueFrom' in reference)) return { name, valueFrom: sourceOf(reference, field) };
  checkKeys(reference, VALUE_KEYS, field);
  if (reference.valueFrom !== undefined) {
    if (reference.value !== undefined) reportConflict('valueFrom', field.at('value'));
    return { name, valueFrom: sourceOf(reference.valueFrom, field.at('valueFrom')) };
  }
  const value = scalarText(reference.value);
  if (value === undefined) reportWrongKind(reference.value, 'a string', field.at('value'));
  return { name, value };
}

function sourceOf(source: unknown, field: Field): EnvVarSource {
  if (isMap(source) && Object.keys(source).length === 1) checkKeys(source, KEYS.envSource, field);
  else field.error('a reference needs exactly one source', `Use one of: ${[...KEYS.envSource].join(', ')}.`);
  return source as EnvVarSource;
}

/** Keeps the order, but moves a variable up to just before the first one that uses it. */
function inExpansionOrder(variables: readonly EnvVar[], field: Field): EnvVar[] {
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  const ordered = new Set<EnvVar>();
  const trail: string[] = [];
  const place = (variable: EnvVar): void => {
    if (ordered.has(variable)) return;
    const { name, value } = variable;
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(' → ');
      field.at(name).error(`variables use each other: ${cycle}`, 'Break the cycle, or write $$(NAME) for text.');
      return;
    }
    trail.push(name);
    for (const match of typeof value === 'string' ? value.matchAll(EXPANSION) : []) {
      const used = byName.get(match[1] ?? '');
      // A variable's own name expands to the value that `envFrom` gave it.
      if (used && used !== variable) place(used);
    }
    trail.pop();
    ordered.add(variable);
  };
  variables.forEach(place);
  return [...ordered];
}

export function buildEnvFrom(sources: readonly object[] | undefined, field: Field): EnvFromSource[] {
  return listAt(sources, field).map((source, index): EnvFromSource => {
    if (isMap(source)) {
      checkKeys(source, KEYS.envFrom, field.at(index));
      return source;
    }
    if (isResource(source)) {
      if (source.kind === 'Secret') return { secretRef: { name: source.name } };
      if (source.kind === 'ConfigMap') return { configMapRef: { name: source.name } };
    } else if (typeof (source as DataMap | null)?._toKube === 'function') {
      return (source as { _toKube(): EnvFromSource })._toKube();
    }
    reportWrongKind(source, 'a Secret, a ConfigMap, { secretRef } or { configMapRef }', field.at(index));
    return {};
  });
}

/** The data of the `config` ConfigMap, unless there is none. */
export function buildConfig(config: DataMap | undefined, field: Field): Record<string, string> | undefined {
  let data: Record<string, string> | undefined;
  for (const key in config) {
    const text = scalarText(config[key]);
    if (text === undefined) reportWrongKind(config[key], 'a string, a number or a boolean', field.at(key));
    if (!CONFIG_KEY.test(key)) {
      field.at(key).error('is not a valid ConfigMap key', 'Use at most 253 letters, digits, "-", "_" and ".".');
    }
    data ??= {};
    setOwn(data, key, text ?? '');
  }
  return data;
}
