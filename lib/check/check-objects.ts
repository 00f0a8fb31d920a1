import { formatPath, groupBy } from '../core/data';
import { type Problem, warning } from '../core/problem';
import { groupKindOf, type KubeObject, objectName } from '../kubernetes/objects';
import type { ClusterApi } from '../kubernetes/validation/cluster-api';
import { type Fault, Field } from '../kubernetes/validation/field';
import { clearTextFields, isEncrypted } from '../secrets/objects';
import { checkReferences } from './references';

export interface ObjectFault extends Fault {
  readonly object: KubeObject;
}

/** Checks objects that belong together: each as the API server would, and then what they say of each other. */
export function checkObjects(objects: readonly KubeObject[], api: ClusterApi): ObjectFault[] {
  const found: ObjectFault[] = [];
  const sound: KubeObject[] = [];
  for (const object of objects) {
    // The server only ever sees it decrypted.
    const faults = isEncrypted(object) ? [] : api.check(object);
    if (faults.length > 0) found.push(...faultsOf(object, faults));
    if (faults.every(({ severity }) => severity !== 'error')) sound.push(object);
  }
  const faults: Fault[] = [];
  const root = Field.root(faults, api.minor);
  for (const object of sound) {
    if (!isEncrypted(object)) checkReferences(object, root, sound);
    if (faults.length > 0) found.push(...faultsOf(object, faults.splice(0)));
  }
  return found;
}

/** Two rules may object to the same field. */
function faultsOf(object: KubeObject, faults: readonly Fault[]): ObjectFault[] {
  const byField = groupBy(faults, ({ severity, path }) => severity + formatPath(path));
  return byField.map(([first]) => ({ object, ...(first as Fault) }));
}

/** One fault for a Secret whose data anyone who can read the manifests can read. */
export function plainSecretFaults(object: KubeObject, severity: Fault['severity'], hint: string): ObjectFault[] {
  const [path] = clearTextFields(object);
  return path === undefined ? [] : [{ object, severity, path, message: 'the Secret holds data in clear text', hint }];
}

export function problemOf({ severity, object, path, message, hint }: ObjectFault): Problem {
  return { severity, object: objectName(object), ...(path.length > 0 && { field: formatPath(path) }), message, hint };
}

/** A warning for each kind of which only the metadata could be checked. */
export function unknownKinds(objects: Iterable<KubeObject>, api: ClusterApi, hint: string): Problem[] {
  const kinds = new Set<string>();
  for (const object of objects) if (!api.knows(object)) kinds.add(groupKindOf(object));
  return [...kinds].map((kind) => warning(`the kind ${kind} has no known CRD, so it is not checked`, { hint }));
}

/** A CRD of the one API version that servers still take. */
export function isServedCrd({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion === 'apiextensions.k8s.io/v1';
}
