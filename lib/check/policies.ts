import type { Policy, PolicyCluster, PolicyObject, Violation, Violations } from '../config/policy';
import { displaySource } from '../core/call-site';
import { fail } from '../core/errors';
import { idMatcher } from '../core/id-glob';
import { type Problem, type ProblemDetails, warning } from '../core/problem';
import { dropIfPromise, problemsOfThrow } from '../core/thrown';
import { type KubeObject, objectName } from '../kubernetes/objects';
import { matches } from '../kubernetes/selector';
import type { RenderedCluster } from '../render/model';
import type { ResolvedFleet, ResolvedInstance, ResolvedPolicy } from '../resolve/model';
import { isSecret, maskObject } from '../secrets/objects';
import { withoutSecrets } from '../secrets/values';

/** Runs the fleet's policies, one cluster at a time. */
export class PolicyRun {
  readonly #keptForFleet = new Map<Policy, PolicyCluster[]>();

  constructor(private readonly fleet: ResolvedFleet) {
    for (const { definition } of fleet.policies) if (definition.fleet) this.#keptForFleet.set(definition, []);
  }

  /** Whether clusters that were not asked for must be rendered too. */
  get needsEveryCluster(): boolean {
    return this.#keptForFleet.size > 0;
  }

  checkCluster(rendered: RenderedCluster): Problem[] {
    return this.fleet.policies.flatMap((policy) => {
      const subject = subjectOf(policy, rendered);
      if (subject === undefined) return [];
      const { definition } = policy;
      const { object, cluster } = definition;
      this.#keptForFleet.get(definition)?.push(subject);
      const { objects } = subject;
      return [
        ...(object ? objects.flatMap((one) => this.#run(definition, () => object(one), [one], '', one)) : []),
        ...(cluster ? this.#run(definition, () => cluster(subject), objects, ` on ${subject.cluster.name}`) : []),
      ];
    });
  }

  /** Call it once every cluster has been checked. */
  checkFleet(): Problem[] {
    return [...this.#keptForFleet].flatMap(([policy, clusters]) => {
      const objects = clusters.flatMap((cluster) => cluster.objects);
      return this.#run(policy, () => policy.fleet?.({ clusters }), objects, '');
    });
  }

  /** A stale exemption would cover whatever takes that name next. */
  unusedExemptions(): Problem[] {
    const { clusters, policies, folder } = this.fleet;
    return policies.flatMap(({ definition: { name, exemptions = [], locate } }) =>
      exemptions.flatMap(({ id }, index) => {
        const isMatch = idMatcher([id]);
        const isUsed = clusters.some(
          (cluster) => isMatch(cluster.name) || cluster.instances.some((one) => isMatch(one.id)),
        );
        if (isUsed || id.includes('/_fleet')) return [];
        const details = { ...displaySource(folder, locate()), field: `exemptions[${index}]`, hint: 'Remove it.' };
        return [warning(`policy ${name}: the exemption ${id} matches no instance`, details)];
      }),
    );
  }

  #run(
    policy: Policy,
    check: () => Violations,
    seen: readonly PolicyObject[],
    scope: string,
    only?: PolicyObject,
  ): Problem[] {
    const { name, severity = 'error' } = policy;
    let problems: Problem[];
    try {
      problems = listViolations(check()).map(({ message, field, hint, subject = only }) => ({
        severity,
        ...this.#placeOf(policy, subject),
        ...(field !== undefined && { field }),
        message: `policy ${name}${scope}: ${message}`,
        hint: hint ?? `Meet the policy, or add an exemption to ${name}.`,
      }));
    } catch (thrown) {
      const { folder } = this.fleet;
      const details = { ...this.#placeOf(policy, only), ...displaySource(folder, policy.locate()) };
      problems = problemsOfThrow(thrown, `policy ${name}${scope}`, folder, details);
    }
    if (problems.length === 0) return problems;
    const instances = new Set(seen.flatMap((subject) => instanceOf(subject) ?? []));
    return [...instances].reduce(withoutSecrets, problems);
  }

  #placeOf(policy: Policy, subject: PolicyObject | undefined): ProblemDetails {
    const instance = subject && instanceOf(subject);
    const source = displaySource(this.fleet.folder, (instance?.declared ?? policy).locate());
    if (subject === undefined) return { ...source };
    const id = instance?.id ?? `${subject.cluster.name}/_fleet`;
    return { ...source, instance: id, object: objectName(subject.object) };
  }
}

function instanceOf({ instance }: PolicyObject): ResolvedInstance | undefined {
  return instance as ResolvedInstance | undefined;
}

/** What a policy sees of a cluster, or nothing if it does not apply there. */
function subjectOf({ definition, selector }: ResolvedPolicy, rendered: RenderedCluster): PolicyCluster | undefined {
  const { kinds, exemptions = [] } = definition;
  const cluster = rendered.cluster.view;
  const isExempt = idMatcher(exemptions.map(({ id }) => id));
  if (isExempt(cluster.name)) return undefined;

  let applies = matches(selector, cluster.labels);
  const subjects: PolicyObject[] = [];
  const add = (objects: readonly KubeObject[], instance: PolicyObject['instance']): void => {
    for (const object of objects) {
      if (kinds !== undefined && !kinds.includes(object.kind)) continue;
      subjects.push({ object: isSecret(object) ? maskObject(object, []) : object, instance, cluster });
    }
  };
  for (const { name, objects } of applies ? rendered.shared : []) {
    if (!isExempt(`${cluster.name}/_fleet/${name}`)) add(objects, undefined);
  }
  for (const { instance, objects } of rendered.instances) {
    if (!matches(selector, cluster.labels, instance.labels) || isExempt(instance.id)) continue;
    applies = true;
    add(objects, instance);
  }
  return applies ? { cluster, objects: subjects } : undefined;
}

/** What a policy's function returned, as a list. Anything unclear, such as `false`, is an error and never a pass. */
function listViolations(result: Violations): Violation[] {
  if (result === undefined) return [];
  const isMany = typeof result === 'object' && result !== null && Symbol.iterator in result;
  return (isMany ? [...result] : [result]).map((item) => {
    if (typeof item === 'string') return { message: item };
    if (typeof item?.message === 'string') return item;
    const isPromise = dropIfPromise(item);
    const found = isPromise ? 'a promise' : typeof item === 'object' && item ? 'a map with no message' : String(item);
    return fail(`the policy returned ${found}`, {
      hint: 'Return nothing if all is well. Otherwise return a message, a { message, hint }, or a list of those.',
    });
  });
}
