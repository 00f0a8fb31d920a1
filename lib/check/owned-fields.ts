import type { Field } from '../core/field';
import { quote } from '../core/text';
import { engineNamed } from '../delivery';
import type { ResolvedDelivery } from '../delivery/settings';
import type { KubeObject } from '../kubernetes/objects';
import { ownedAnnotation, ownedFieldsOf, pathAt, pointerProblem } from '../kubernetes/owned-fields';

const ABSENT_HINT =
  'Correct the pointer, or give the field a first value. A field that the object does not set is left alone anyway.';

/** Checks that the engine can leave alone each field that an object says a controller owns. */
export function checkOwnedFields(object: KubeObject, root: Field, { engine, settings }: ResolvedDelivery): void {
  for (const [annotation, pointer] of ownedFieldsOf(object)) {
    const field = root.atPath(['metadata', 'annotations', annotation]);
    const problem = pointerProblem(pointer);
    const path = pathAt(object, pointer);
    if (problem) {
      field.error(problem.message, problem.hint);
    } else if (annotation !== ownedAnnotation(pointer)) {
      field.error(`this is not the annotation for ${quote(pointer)}`, `Name it ${ownedAnnotation(pointer)}.`);
    } else if (path === undefined) {
      root.error(`${quote(pointer)} is owned elsewhere, but the object has no such field`, ABSENT_HINT);
    } else {
      engineNamed(engine).ignoring.check(object, root.atPath(path), settings);
    }
  }
}
