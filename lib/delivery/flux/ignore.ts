import { compareText, type DataMap, valueAt } from '../../core/data';
import type { Field } from '../../core/field';
import type { KubeObject } from '../../kubernetes/objects';
import { ownedFieldsOf } from '../../kubernetes/owned-fields';
import type { Ignoring } from '../engine';
import type { Delivery } from '../settings';
import { minorOf } from './settings';

const SINCE_MINOR = 9;

/** Flux matches a rule against the object that it is about to apply, so the object's own annotation can select it. */
export const ignoring: Ignoring = {
  rulesFor(objects: readonly KubeObject[]): DataMap[] {
    return [...new Map(objects.flatMap(ownedFieldsOf))]
      .sort(([a], [b]) => compareText(a, b))
      .map(([annotationSelector, pointer]) => ({ paths: [pointer], target: { annotationSelector } }));
  },

  add(sync: KubeObject, rules: readonly DataMap[]): KubeObject {
    const ignore = [valueAt(sync, ['spec', 'ignore']) ?? [], rules].flat();
    return { ...sync, spec: { ...Object(sync.spec), ignore } };
  },

  check(_object: KubeObject, field: Field, { fluxVersion }: Delivery): void {
    if (fluxVersion === undefined || Number(minorOf(fluxVersion)) >= SINCE_MINOR) return;
    field.error(
      `a controller owns this field, and Flux ${fluxVersion} would keep setting it back`,
      `Upgrade Flux to 2.${SINCE_MINOR} and raise delivery.fluxVersion, or leave the field out of the object.`,
    );
  },
};
