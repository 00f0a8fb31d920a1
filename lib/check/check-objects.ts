import { displaySource } from '../core/call-site';
import { append, formatPath, groupBy } from '../core/data';
import { Field, type FieldProblem } from '../core/field';
import { type Problem, warning } from '../core/problem';
import { isDeliveryObject } from '../delivery/layout';
import { Admission } from '../kubernetes/admission';
import { groupKindOf, type KubeObject, objectName } from '../kubernetes/objects';
import { ClusterApi } from '../kubernetes/validation/cluster-api';
import type { RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import { clearTextFields, isAllowedInClear, isEncrypted, isSecret } from '../secrets/objects';
import { withoutSecrets } from '../secrets/values';
import { checkReferences } from './references';

interface ObjectProblem extends FieldProblem {
  readonly object: KubeObject;
}

const SECRET_HINT =
  'Encrypt it with SOPS, or refer to a Secret that is made elsewhere. To commit it as it is, add its name to allowPlainSecrets on the template.';
const SHARED_SECRET_HINT = 'Encrypt it with SOPS, or render it from a template that has allowPlainSecrets.';

/** Checks one cluster's objects, an instance at a time. */
export function checkClusterObjects(rendered: RenderedCluster, run: RenderRun): Problem[] {
  const { fleet } = run;
  const { cluster, instances, shared } = rendered;
  const all: KubeObject[] = [];
  for (const { objects } of [...shared, ...instances]) for (const object of objects) all.push(object);
  const saved = run.savedAdmission(cluster.name);
  const api = new ClusterApi(cluster.view.kubernetesVersion, [...run.crdsOn(cluster.name), ...all.filter(isServedCrd)]);
  const admission = new Admission(api, all, saved.objects);

  const ofShared = shared.flatMap(({ name, objects }) => {
    const secrets = objects.flatMap((object) => plainSecretProblems(object, 'error', SHARED_SECRET_HINT));
    const instance = `${cluster.name}/_fleet/${name}`;
    return [...checkObjects(objects, api, () => admission), ...secrets].map((problem) => ({
      instance,
      ...problemOf(problem),
    }));
  });
  const ofInstances = instances.flatMap(({ instance, objects }) => {
    const problems = checkObjects(objects, api, () => admission);
    for (const object of objects) {
      if (!isSecret(object) || isAllowedInClear(object, instance.template.props.allowPlainSecrets)) continue;
      problems.push(...plainSecretProblems(object, 'error', SECRET_HINT));
    }
    if (problems.length === 0) return [];
    const place = { ...displaySource(fleet.folder, instance.declared.locate()), instance: instance.id };
    return withoutSecrets(problems.map(problemOf), instance).map((problem) => ({ ...place, ...problem }));
  });
  const ofUser = all.filter((object) => !isDeliveryObject(object));
  const unknown = unknownKinds(ofUser, api, "Add its CustomResourceDefinition to the fleet's `crds`.");
  return [...ofShared, ...ofInstances, ...unknown, ...api.skippedRules];
}

/** Checks objects that belong together: each as the API server would, and then their references to each other. */
export function checkObjects(
  objects: readonly KubeObject[],
  api: ClusterApi,
  admissionOf: (object: KubeObject) => Admission,
): ObjectProblem[] {
  const found: ObjectProblem[] = [];
  const valid: KubeObject[] = [];
  for (const object of objects) {
    // The server only ever sees it decrypted.
    const problems = isEncrypted(object) ? [] : api.check(object);
    if (problems.length > 0) found.push(...onePerField(object, problems));
    if (problems.every(({ severity }) => severity !== 'error')) valid.push(object);
  }
  const byNamespace = new Map<string | undefined, KubeObject[]>();
  for (const object of valid) append(byNamespace, object.metadata.namespace, object);
  const problems: FieldProblem[] = [];
  const root = Field.root((problem) => problems.push(problem));
  for (const object of valid) {
    if (!isEncrypted(object)) checkReferences(object, root, byNamespace.get(object.metadata.namespace) ?? []);
    if (problems.length > 0) found.push(...onePerField(object, problems.splice(0)));
    for (const problem of admissionOf(object).check(object, isEncrypted(object))) found.push({ object, ...problem });
  }
  return found;
}

/** Two rules may report the same field. A sure mistake is an error here, although the server would accept it. */
function onePerField(object: KubeObject, problems: readonly FieldProblem[]): ObjectProblem[] {
  const graded = problems.map((one): FieldProblem => (one.isMistake ? { ...one, severity: 'error' } : one));
  const byField = groupBy(graded, ({ severity, path }) => severity + formatPath(path));
  return byField.map(([first]) => ({ object, ...(first as FieldProblem) }));
}

/** One problem for a Secret whose data anyone who can read the manifests can read. */
export function plainSecretProblems(
  object: KubeObject,
  severity: FieldProblem['severity'],
  hint: string,
): ObjectProblem[] {
  const [path] = clearTextFields(object);
  return path === undefined ? [] : [{ object, severity, path, message: 'the Secret holds data in clear text', hint }];
}

export function problemOf({ severity, object, path, message, hint }: ObjectProblem): Problem {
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
