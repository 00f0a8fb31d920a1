import type { Policy, PolicyCluster, PolicyObject, Violations } from '../../config/policy';
import { displaySource } from '../../core/call-site';
import { idMatcher } from '../../core/id-glob';
import { type Problem, type ProblemDetails, warning } from '../../core/problem';
import { problemsOfThrow } from '../../core/thrown';
import { objectName } from '../../kubernetes/objects';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { withoutSecrets } from '../../secrets/values';
import { subjectOf } from './subjects';
import { listViolations } from './violations';

/** The fleet's policies over one run, which shows them a cluster at a time. */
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
    return {
      ...source,
      instance: instance?.id ?? `${subject.cluster.name}/_fleet`,
      object: objectName(subject.object),
    };
  }
}

function instanceOf({ instance }: PolicyObject): ResolvedInstance | undefined {
  return instance as ResolvedInstance | undefined;
}
