import type { HorizontalPodAutoscalerSpec } from 'kubernetes-types/autoscaling/v2';
import type { LimitRange, ResourceQuota } from 'kubernetes-types/core/v1';
import { memoize } from '../../core/data';
import { Field, type FieldProblem } from '../../core/field';
import { groupKindOf, type KubeObject } from '../objects';
import type { ClusterApi } from '../validation/cluster-api';
import { asAdmitted } from './defaults';
import { KnownObjects } from './known-objects';
import { applyLimitRanges, checkLimitRanges } from './limit-ranges';
import { checkPodSecurity, checkPodSecurityLabels, POD_SECURITY } from './pod-security';
import { BoundPolicy } from './policies';
import type { BindingSpec, PolicySpec } from './policy-model';
import { QuotaUse } from './quotas';
import { kindsFrom, podSpecOf, type Request, requestsOf } from './requests';

/** On an object or its Namespace: the checks to leave out, for what a webhook changes or the server exempts. */
const SKIP = 'cdk8s-fleet/skip-admission';
const POLICY = 'ValidatingAdmissionPolicy.admissionregistration.k8s.io';
const BINDING = 'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io';
const PLURALS: Readonly<Record<string, string>> = { Pod: 'pods', PersistentVolumeClaim: 'claims' };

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
    const { name, namespace, labels } = object.metadata ?? {};
    if (object.kind === 'Namespace' && object.apiVersion === 'v1' && labels) {
      checkPodSecurityLabels(labels, Field.root((it) => problems.push(it)).atPath(['metadata', 'labels']));
    }
    if (this.policies.length === 0 && !this.guarded.has(namespace)) return problems;
    if (isPolicy(object)) return problems;
    if (!isEncrypted) this.tryUpdateRules(object);
    const resources = kindsFrom(object).map((kind) => this.known.resourceOf(kind));
    const policies = isEncrypted
      ? []
      : this.policies.filter((it) => resources.some((kind) => it.covers(kind, name, 'CREATE')));
    if (policies.length === 0 && !this.guarded.has(namespace)) return problems;

    const isOn = this.checksFor(object);
    // Many policies cover a workload and its pods alike, and one answer from each is enough.
    const pending = new Set(policies.filter(({ name }) => isOn(name)));
    const applied = isEncrypted ? object : this.admitted(object);
    const leastReplicas = this.leastReplicasIn(namespace).get(`${object.kind}/${name}`);
    for (const request of requestsOf(applied, leastReplicas, (made) => this.admitted(made))) {
      const { kind } = request.object;
      const prefix = request.path.length > 0 ? `its ${PLURALS[kind] ?? `${kind}s`} would be refused: ` : '';
      const root = Field.root((it) => problems.push({ ...it, message: prefix + it.message })).atPath(request.path);
      this.admit(request, pending, isOn, root);
    }
    return problems;
  }

  /** What the policies say of an update. The pods that follow from it are new objects, which `check` has seen. */
  checkUpdate(before: KubeObject, after: KubeObject): FieldProblem[] {
    const problems: FieldProblem[] = [];
    // Between API versions the server converts the old object first.
    if (this.policies.length === 0 || isPolicy(after) || before.apiVersion !== after.apiVersion) return problems;
    const resource = this.known.resourceOf(after);
    const isOn = this.checksFor(after);
    const policies = this.policies.filter((it) => isOn(it.name) && it.covers(resource, after.metadata.name, 'UPDATE'));
    const isValid = (object: KubeObject): boolean =>
      this.api.check(object).every(({ severity }) => severity !== 'error');
    if (policies.length === 0 || !isValid(before) || !isValid(after)) return problems;
    const [old, updated] = [this.admitted(before), this.admitted(after)];
    const root = Field.root((it) => problems.push(it));
    for (const policy of policies) policy.check(updated, resource, root, old);
    return problems;
  }

  /** The gate has no warnings, so the rules for updates that cannot be run are found here, by one that changes nothing. */
  private tryUpdateRules(object: KubeObject): void {
    if (this.policies.length === 0) return;
    const resource = this.known.resourceOf(object);
    const name = object.metadata?.name;
    for (const policy of this.policies) {
      if (!policy.covers(resource, name, 'UPDATE') || policy.covers(resource, name, 'CREATE')) continue;
      const admitted = this.admitted(object);
      if (this.checksFor(object)(policy.name))
        policy.check(
          admitted,
          resource,
          Field.root(() => {}),
          admitted,
        );
    }
  }

  private admitted(object: KubeObject): KubeObject {
    return asAdmitted({ ...object, metadata: { ...object.metadata } }, this.api);
  }

  /** A test of whether a check, by its name, is to run on an object. */
  private checksFor({ metadata }: KubeObject): (check: string) => boolean {
    const lists = [metadata, this.known.namespace(metadata?.namespace)?.metadata].map((it) => it?.annotations?.[SKIP]);
    const skipped = lists.join().split(/[\s,]+/);
    return (check) => !skipped.includes(check);
  }

  /** In the server's order. A policy that objects is taken out of `policies`. */
  private admit(request: Request, policies: Set<BoundPolicy>, isOn: (check: string) => boolean, root: Field): void {
    const { object } = request;
    const { namespace } = object.metadata;
    const resource = this.known.resourceOf(object);
    const ranges = this.known.in(namespace, 'LimitRange') as readonly LimitRange[];
    applyLimitRanges(object, ranges, isOn('LimitRange') ? root : Field.root(() => {}));
    if (isOn('LimitRange')) checkLimitRanges(object, ranges, root);
    if (isOn('PodSecurity') && podSpecOf(object)) {
      checkPodSecurity(object, this.known.namespace(namespace)?.metadata.labels ?? {}, this.api.minor, root);
    }
    for (const policy of policies) if (!policy.check(object, resource, root)) policies.delete(policy);
    const counted = [resource.resource, resource.group].filter(Boolean).join('.');
    if (isOn('ResourceQuota') && resource.isNamespaced) {
      for (const quota of this.quotasIn(namespace)) quota.add(request, counted, root);
    }
  }
}

/** No policy applies to these, so that a bad one can always be repaired. */
function isPolicy(object: KubeObject): boolean {
  return [POLICY, BINDING].includes(groupKindOf(object));
}
