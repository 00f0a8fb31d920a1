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
    // An older Flux refuses a Kustomization with the rule, and stops syncing it. So the version is never guessed.
    if (fluxVersion === undefined) {
      field.error(
        `a controller owns this field, and only Flux 2.${SINCE_MINOR} or newer can leave it alone`,
        `If "flux version" shows that, set fluxVersion: '2.${SINCE_MINOR}' in delivery. Otherwise upgrade Flux, or leave the field out of the object.`,
      );
    } else if (Number(minorOf(fluxVersion)) < SINCE_MINOR) {
      field.error(
        `a controller owns this field, and Flux ${fluxVersion} would keep setting it back`,
        `Upgrade Flux to 2.${SINCE_MINOR} and raise delivery.fluxVersion, or leave the field out of the object.`,
      );
    }
  },
};
