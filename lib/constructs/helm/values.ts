import { canonicalJson } from '../../core/canonical-json';
import { type DataMap, isInteger, isMap, ownValue, setOwn } from '../../core/data';
import { codeOf, fail } from '../../core/errors';
import type { HelmRelease } from '../../exec/helm';
import { readYamlFile } from '../../formats/manifest-reader';

/** The maps of a values file. `file` is its path as messages show it. */
export function readValuesFile(target: string, file: string): DataMap[] {
  try {
    return readYamlFile(target, file).flatMap(({ value, lineOf }) => {
      if (value === null) return [];
      if (isMap(value)) return [value];
      return fail("a chart's values must be a map", { file, line: lineOf([]), hint: 'Write them as key: value.' });
    });
  } catch (thrown) {
    const code = codeOf(thrown);
    if (code === undefined) throw thrown;
    const reason = code === 'ENOENT' ? 'does not exist' : `cannot be read: ${code}`;
    return fail(`the values file ${file} ${reason}`, { hint: 'Create it, or take it out of valuesFiles.' });
  }
}

/** What helm is given for layers of values, of which the later wins. */
export function helmValues(layers: readonly Readonly<DataMap>[]): Pick<HelmRelease, 'values' | 'settings'> {
  const merged = layers.reduce(merge, {});
  return { values: canonicalJson(merged) ?? '{}', settings: largeIntegers(merged, '').sort() };
}

/** As helm merges several `--values`. A null stays, since it removes one of the chart's own values. */
function merge(under: Readonly<DataMap>, over: Readonly<DataMap>): DataMap {
  const merged = { ...under };
  for (const [key, value] of Object.entries(over)) {
    const below = ownValue(under, key);
    if (value !== undefined) setOwn(merged, key, isMap(value) && isMap(below) ? merge(below, value) : value);
  }
  return merged;
}

/**
 * Helm makes a float of every number in a values file, and prints one from a million up as `1e+06`. `--set` keeps
 * them whole. Smaller ones stay floats like the chart's own, since a chart may compare them with `1.0`.
 */
function largeIntegers(value: unknown, path: string): string[] {
  if (isInteger(value)) {
    const integer = BigInt(value);
    return Math.abs(Number(value)) >= 1e6 && BigInt.asIntN(64, integer) === integer ? [`${path}=${value}`] : [];
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => largeIntegers(item, `${path}[${index}]`));
  // `--set` has no way to write an empty key.
  return Object.entries(isMap(value) ? value : {}).flatMap(([key, child]) =>
    key === '' ? [] : largeIntegers(child, `${path}${path && '.'}${key.replace(/[.,=[\\]/g, '\\$&')}`),
  );
}
