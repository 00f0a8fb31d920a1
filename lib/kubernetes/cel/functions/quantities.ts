import type { CelMap, CelValue } from '@bufbuild/cel';
import { toNanos } from '../../quantity';
import { contentOf, type Functions, isOpaque, opaque } from '../values';

const NANO = 10n ** 9n;
const NUMBER = '(0|[1-9]\\d*)';
const PRERELEASE = '(?:0|[1-9]\\d*|\\d*[a-zA-Z-][\\da-zA-Z-]*)';
const SEMVER = new RegExp(
  `^(${NUMBER}\\.${NUMBER}\\.${NUMBER}(?:-${PRERELEASE}(?:\\.${PRERELEASE})*)?)(?:\\+[\\da-zA-Z-]+(?:\\.[\\da-zA-Z-]+)*)?$`,
);

/** Quantities and semantic versions, which share their comparisons. */
export const QUANTITIES: Functions = {
  'isQuantity(string)': (text: string) => toNanos(text) !== undefined,
  'quantity(string)': (text: string) => {
    const nanos = toNanos(text);
    if (nanos === undefined) throw new Error(`${JSON.stringify(text)} is not a quantity`);
    return opaque('quantity', nanos);
  },
  'sign(map)': (quantity: CelMap) => signOf(nanosOf(quantity)),
  'map.sign()': (quantity: CelMap) => signOf(nanosOf(quantity)),
  'map.isInteger()': isInteger,
  'map.asInteger()': (quantity: CelMap) => {
    if (!isInteger(quantity)) throw new Error('cannot convert value to integer');
    return nanosOf(quantity) / NANO;
  },
  'map.asApproximateFloat()': (quantity: CelMap) => Number(`${nanosOf(quantity)}e-9`),
  'map.add(dyn)': (a: CelMap, b: CelValue) => opaque('quantity', nanosOf(a) + nanosOf(b)),
  'map.sub(dyn)': (a: CelMap, b: CelValue) => opaque('quantity', nanosOf(a) - nanosOf(b)),

  'isSemver(string)': (text: string) => SEMVER.test(text),
  'isSemver(string, bool)': (text: string, normalize: boolean) => SEMVER.test(normalize ? normalized(text) : text),
  'semver(string)': semverOf,
  'semver(string, bool)': (text: string, normalize: boolean) => semverOf(normalize ? normalized(text) : text),
  'map.major()': (version: CelMap) => partOf(version, 0),
  'map.minor()': (version: CelMap) => partOf(version, 1),
  'map.patch()': (version: CelMap) => partOf(version, 2),

  'map.compareTo(map)': compare,
  'map.isLessThan(map)': (a: CelMap, b: CelMap) => compare(a, b) < 0,
  'map.isGreaterThan(map)': (a: CelMap, b: CelMap) => compare(a, b) > 0,
};

function nanosOf(value: CelValue): bigint {
  return typeof value === 'bigint' ? value * NANO : contentOf<bigint>(value, 'quantity');
}

function signOf(amount: bigint): bigint {
  return BigInt(amount > 0) - BigInt(amount < 0);
}

function isInteger(quantity: CelMap): boolean {
  const nanos = nanosOf(quantity);
  return nanos % NANO === 0n && BigInt.asIntN(64, nanos / NANO) === nanos / NANO;
}

function compare(a: CelMap, b: CelMap): bigint {
  if (!isOpaque(a, 'semver')) return signOf(nanosOf(a) - nanosOf(b));
  const semver = require('semver') as typeof import('semver');
  return BigInt(semver.compare(contentOf(a, 'semver'), contentOf(b, 'semver')));
}

/** The build plays no part in equality, so it is left out. */
function semverOf(text: string): CelMap {
  const version = SEMVER.exec(text)?.[1];
  if (version === undefined) throw new Error(`${JSON.stringify(text)} is not a semantic version`);
  return opaque('semver', version);
}

function partOf(version: CelMap, index: number): bigint {
  return BigInt(contentOf(version, 'semver').split(/[.-]/)[index] as string);
}

/** Without a `v` and leading zeros, and with all three numbers. */
function normalized(text: string): string {
  const full = text
    .replace(/^v/, '')
    .replace(/^\d+$/, '$&.0')
    .replace(/^\d+\.\d+$/, '$&.0');
  return full.replace(/^0*(\d+)\.0*(\d+)\.0*(\d)/, '$1.$2.$3');
}
