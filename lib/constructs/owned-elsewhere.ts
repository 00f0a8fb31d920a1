import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import { ownedAnnotation, pointerProblem } from '../kubernetes/owned-fields';

/**
 * Leaves fields of an object to a controller in the cluster. The engine creates the object with the values that it has
 * here, and from then on keeps the live ones. Each field is a JSON pointer, such as `/spec/externalName`.
 *
 * `object` is an `ApiObject`, or a construct around one, such as a `TemplatedDeployment` or one from cdk8s-plus.
 */
export function ownedElsewhere(object: IConstruct, ...fields: [string, ...string[]]): void {
  const apiObject = apiObjectOf(object);
  for (const pointer of fields.length > 0 ? fields : [undefined]) {
    const problem = pointerProblem(pointer);
    if (problem) fail(`ownedElsewhere got ${quote(pointer)}: ${problem.message}`, { hint: problem.hint });
    apiObject.metadata.addAnnotation(ownedAnnotation(pointer as string), pointer as string);
  }
}

function apiObjectOf(construct: IConstruct | undefined): ApiObject {
  if (ApiObject.isApiObject(construct)) return construct;
  const child = construct?.node?.defaultChild;
  if (child) return apiObjectOf(child);
  return fail('ownedElsewhere needs one Kubernetes object', {
    hint: 'Give an ApiObject or a construct around one. For a HelmChart or Manifests, pick one of its apiObjects.',
  });
}
