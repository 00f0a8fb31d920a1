import { compareText, type DataMap, isMap, valueAt } from '../../../core/data';
import { type Problem, warning } from '../../../core/problem';
import { KubectlError, listObjects } from '../../../exec/kubectl';
import { matchesLabels } from '../../../kubernetes/admission/policy-match';
import type { BindingSpec, PolicySpec } from '../../../kubernetes/admission/policy-model';
import { groupOf, isCrd, type KubeObject, objectKey, TEMPLATE_LABEL } from '../../../kubernetes/objects';

export const TIMEOUT_MS = 120_000;
const EVERYWHERE = ['customresourcedefinitions.apiextensions.k8s.io', 'limitranges', 'resourcequotas'];
const POLICIES = ['validatingadmissionpolicies', 'validatingadmissionpolicybindings'].map(
  (resource) => `${resource}.admissionregistration.k8s.io`,
);
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The objects by which a cluster admits others, sorted, and without what changes by itself. It throws if any listing fails. */
export async function listAdmission(context: string, problems: Problem[]): Promise<KubeObject[]> {
  const list = (resources: readonly string[], managedFields = false): Promise<KubeObject[]> =>
    listObjects({ context, resources, managedFields, timeoutMs: TIMEOUT_MS });
  const listIfServed = (resources: readonly string[]): Promise<KubeObject[]> =>
    list(resources).catch((thrown: unknown) => {
      if (thrown instanceof KubectlError && thrown.reason === 'not-served') return [];
      throw thrown;
    });
  const found = [...(await list(EVERYWHERE)), ...(await listIfServed(POLICIES))];

  for (const policy of found.filter(({ kind }) => kind === 'ValidatingAdmissionPolicy')) {
    const { apiVersion, kind } = (policy.spec as PolicySpec).paramKind ?? {};
    const references = found
      .filter((it) => it.kind === 'ValidatingAdmissionPolicyBinding')
      .map(({ spec }) => spec as BindingSpec)
      .flatMap(({ policyName, paramRef }) => (policyName === policy.metadata.name && paramRef ? [paramRef] : []));
    if (apiVersion === undefined || references.length === 0) continue;
    if (kind === 'Secret') {
      const message = `the parameters of the policy "${policy.metadata.name}" are Secrets, which are never saved`;
      problems.push(warning(message, { hint: 'Check this policy with "cdk8s-fleet plan --live".' }));
      continue;
    }
    const isReferred = ({ metadata }: KubeObject): boolean =>
      references.some(
        ({ name, namespace, selector }) =>
          (!namespace || namespace === metadata.namespace) &&
          (name ? name === metadata.name : matchesLabels(selector, metadata.labels)),
      );
    found.push(
      ...(await listIfServed([`${kind}.${apiVersion.split('/').pop()}.${groupOf(apiVersion)}`])).filter(isReferred),
    );
  }
  // A copy of the fleet's own object would go on refusing things after the fleet has dropped it.
  const others = found.filter(({ metadata }) => metadata.labels?.[TEMPLATE_LABEL] === undefined);
  const namespaces = (await list(['namespaces'], true)).map(withoutOwnLabels);
  const distinct = new Map([...others, ...namespaces].map((object) => [objectKey(object), stable(object)]));
  return [...distinct].sort(([a], [b]) => compareText(a, b)).map(([, object]) => object);
}

/** A Namespace that the fleet renders keeps only the labels that others have put on it. */
function withoutOwnLabels(namespace: KubeObject): KubeObject {
  const { labels = {}, managedFields = [] } = namespace.metadata;
  const own = (managedFields as unknown[])
    .map((entry) => (valueAt(entry, ['fieldsV1', 'f:metadata', 'f:labels']) ?? {}) as DataMap)
    .filter((managed) => `f:${TEMPLATE_LABEL}` in managed);
  const kept = Object.entries(labels).filter(([key]) => !own.some((managed) => `f:${key}` in managed));
  return { ...namespace, metadata: { ...namespace.metadata, labels: Object.fromEntries(kept) } };
}

function stable(object: KubeObject): KubeObject {
  const { status: _, ...content } = object;
  const { name, namespace, labels, annotations: { [LAST_APPLIED]: __, ...annotations } = {} } = object.metadata;
  if (isCrd(object)) {
    // A webhook's address and certificate differ between clusters, and no check reads them.
    const conversion = { strategy: valueAt(object, ['spec', 'conversion', 'strategy']) };
    return { ...content, metadata: { name }, spec: { ...(undescribed(object.spec) as DataMap), conversion } };
  }
  const metadata = { name, ...(namespace && { namespace }), ...(labels && { labels }) };
  return { ...content, metadata: Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata };
}

/** Descriptions are most of a CRD's size. A default or an enum is data, in which the word means nothing. */
function undescribed(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(undescribed);
  if (!isMap(value)) return value;
  const kept = Object.entries(value).filter(([key, child]) => key !== 'description' || typeof child !== 'string');
  return Object.fromEntries(
    kept.map(([key, child]) => [key, key === 'default' || key === 'enum' ? child : undescribed(child)]),
  );
}
