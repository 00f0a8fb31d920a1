import type { HorizontalPodAutoscalerSpec } from 'kubernetes-types/autoscaling/v2';
import type { LimitRange, ResourceQuota } from 'kubernetes-types/core/v1';
import { memoize } from '../../core/data';
import { Field, type FieldProblem } from '../../core/field';
import { groupKindOf, type KubeObject } from '../objects';
import { podOf } from '../pod-template';
import type { ClusterApi } from '../validation/cluster-api';
import { asAdmitted } from './defaults';
import { KnownObjects } from './known-objects';
import { applyLimitRanges, checkLimitRanges } from './limit-ranges';
import { checkPodSecurity, checkPodSecurityLabels, POD_SECURITY } from './pod-security';
import { BoundPolicy } from './policies';
import type { BindingSpec, PolicySpec } from './policy-model';
import { QuotaUse } from './quotas';
import { podSpecOf, type Request, requestsOf } from './requests';

/** On an object or its Namespace: the checks to leave out, for what a webhook changes or the server exempts. */
const SKIP = 'cdk8s-fleet/skip-admission';
const POLICY = 'ValidatingAdmissionPolicy.admissionregistration.k8s.io';
const BINDING = 'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io';
const POD = { apiVersion: 'v1', kind: 'Pod' };
const CLAIM = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };

/** What the admission controllers of one cluster would say of new objects, and of the pods and claims made from them. */
export class Admission {
  private readonly known: KnownObjects;
  private readonly policies: readonly BoundPolicy[];
  /** The namespaces that have anything to enforce. Most fleets have none, and pay nothing for each object. */
  private readonly guarded = new Set<string | undefined>();
  private readonly quotasIn = memoize((namespace: string | undefined) =>
    this.known.in(namespace, 'ResourceQuota').map((quota) => new QuotaUse(quota as ResourceQuota)),
  );
  /** By `Kind/name` of what an autoscaler scales. */
  private readonly leastReplicasIn = memoize((namespace: string | undefined) => {
    const specs = this.known
      .in(namespace, 'HorizontalPodAutoscaler.autoscaling')
      .map(({ spec }) => spec as HorizontalPodAutoscalerSpec);
    return new Map(specs.map(({ scaleTargetRef: { kind, name }, minReplicas }) => [`${kind}/${name}`, minReplicas]));
  });

  /** `objects` are all that will be applied, and `saved` were seen on the cluster. They need not be valid. */
  constructor(
    private readonly api: ClusterApi,
    objects: readonly KubeObject[],
    saved: readonly KubeObject[] = [],
  ) {
    const known = new KnownObjects(api, objects, saved);
    this.known = known;
    for (const { metadata } of [...known.unchecked('LimitRange'), ...known.unchecked('ResourceQuota')]) {
      this.guarded.add(metadata?.namespace);
    }
    for (const { metadata } of known.unchecked('Namespace')) {
      if (metadata?.labels?.[`${POD_SECURITY}enforce`]) this.guarded.add(metadata.name);
    }
    this.policies = known.in(undefined, BINDING).flatMap(({ spec }) => {
      const binding = (spec ?? {}) as BindingSpec;
      const policy = known.in(undefined, POLICY).find(({ metadata }) => metadata.name === binding.policyName);
      if (!policy?.spec || !binding.validationActions?.some((action) => action !== 'Audit')) return [];
      return [new BoundPolicy(policy.metadata.name, policy.spec as PolicySpec, binding, known)];
    });
  }

  /** Call it once for each valid object, since quotas add up. Of an encrypted object, only the number counts. */
  check(object: KubeObject, isEncrypted = false): FieldProblem[] {
    const problems: FieldProblem[] = [];
    const { name, namespace, labels, annotations } = object.metadata ?? {};
    if (object.kind === 'Namespace' && object.apiVersion === 'v1' && labels) {
      checkPodSecurityLabels(labels, Field.root((it) => problems.push(it)).atPath(['metadata', 'labels']));
    }
    if (this.policies.length === 0 && !this.guarded.has(namespace)) return problems;
    if ([POLICY, BINDING].includes(groupKindOf(object))) return problems;
    const resources = (podOf(object) ? [object, POD, CLAIM] : [object]).map((kind) => this.known.resourceOf(kind));
    const policies = isEncrypted ? [] : this.policies.filter((it) => resources.some((kind) => it.covers(kind, name)));
    if (policies.length === 0 && !this.guarded.has(namespace)) return problems;

    const skipped =
      `${annotations?.[SKIP] ?? ''},${this.known.namespace(namespace)?.metadata.annotations?.[SKIP] ?? ''}`.split(
        /[\s,]+/,
      );
    const applied = isEncrypted ? object : asAdmitted({ ...object, metadata: { ...object.metadata } }, this.api);
    for (const request of requestsOf(applied, this.leastReplicasIn(namespace).get(`${object.kind}/${name}`))) {
      const made = podSpecOf(request.object) ? 'pods' : 'claims';
      const prefix = request.path.length > 0 ? `its ${made} would be refused: ` : '';
      const root = Field.root((it) => problems.push({ ...it, message: prefix + it.message })).atPath(request.path);
      this.admit(request, policies, (check) => !skipped.includes(check), root);
    }
    return problems;
  }

  /** In the server's order. */
  private admit(
    request: Request,
    policies: readonly BoundPolicy[],
    isOn: (check: string) => boolean,
    root: Field,
  ): void {
    const { object } = request;
    const { namespace } = object.metadata;
    const resource = this.known.resourceOf(object);
    const ranges = this.known.in(namespace, 'LimitRange') as readonly LimitRange[];
    applyLimitRanges(object, ranges, isOn('LimitRange') ? root : Field.root(() => {}));
    if (isOn('LimitRange')) checkLimitRanges(object, ranges, root);
    if (isOn('PodSecurity') && podSpecOf(object)) {
      checkPodSecurity(object, this.known.namespace(namespace)?.metadata.labels ?? {}, this.api.minor, root);
    }
    for (const policy of policies) if (isOn(policy.name)) policy.check(object, resource, root);
    const counted = [resource.resource, resource.group].filter(Boolean).join('.');
    if (isOn('ResourceQuota') && resource.isNamespaced) {
      for (const quota of this.quotasIn(namespace)) quota.add(request, counted, root);
    }
  }
}
