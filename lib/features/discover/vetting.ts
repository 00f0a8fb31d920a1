import { append, groupBy, memoize } from '../../core/data';
import { error, hasErrors, type Problem } from '../../core/problem';
import { count } from '../../core/text';
import { isEphemeral } from '../../discovery/sources';
import { entriesOf } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { secretsInClear } from '../../project/secret-values';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import type { Claim } from './claim';
import { checkNamespace } from './row-namespace';
import type { DiscoveryRun } from './run';

const MAX_EPHEMERAL = 100;

/** Sets aside each changed file that fails its schema, takes another's namespace, or is over its source's `max`. */
export function vetClaims(run: DiscoveryRun, before: ResolvedFleet): void {
  const changed = run.claims.filter(({ file }) => file !== undefined);
  if (changed.length === 0) return;
  const fleet = resolveProject(run.draft.edited(), run.draft);
  const entries = entriesOf(fleet);
  const [wasRunning, running] = [runningIn(before), runningIn(fleet)];
  const usersOn = memoize((cluster: ResolvedCluster) => namespaceUsers(before, cluster));
  const ofFile = new Map<string | undefined, Problem[]>();
  for (const problem of fleet.problems) append(ofFile, problem.file, problem);

  for (const claims of groupBy(changed, ({ source }) => source.name)) {
    const { source } = claims[0] as Claim;
    const { max = isEphemeral(source) ? MAX_EPHEMERAL : Infinity } = source;
    let used = [...running.values()].filter(
      ({ id, declared }) => declared.origin?.discoveredBy === source.name && wasRunning.has(id),
    ).length;

    for (const claim of claims) {
      const problems = [...(ofFile.get(claim.file) ?? [])];
      const placed = running.get(claim.id);
      const instance = placed && fleet.resolveInstance(placed, problems);
      const isNew = placed !== undefined && !wasRunning.has(claim.id);
      const cluster = claim.cluster as ResolvedCluster;
      const isChosen = instance && !claim.row.namespace && typeof instance.template.props.namespace === 'function';
      if (isChosen) problems.push(...checkNamespace(claim, instance, usersOn(cluster).get(instance.namespace) ?? []));
      problems.push(...checkSecrets(instance));
      if (!entries.has(claim.id) && !hasErrors(problems)) {
        problems.push(error('a file with this name is not read as an instance', { hint: 'Choose another name.' }));
      }
      if (isNew && used >= max && !hasErrors(problems)) {
        const hint = "It is added once another has gone, or the source's `max` is raised.";
        problems.push(error(`the source has its most, ${count(max, 'instance')}`, { hint }));
      }
      if (hasErrors(problems)) run.setAside(claim, problems);
      else {
        if (isNew) used++;
        if (isChosen) append(usersOn(cluster), instance.namespace, claim.id);
      }
    }
  }
}

/** A template that may write plain Secrets has the same values in `dist/`, so its data files give nothing away. */
function checkSecrets(instance: ResolvedInstance | undefined): Problem[] {
  const own = instance?.layers.find(({ layer }) => layer === 'instance');
  if (!instance || !own) return [];
  const { rollout } = instance.stage;
  const { allowPlainSecrets: allowed } = rollout.template.props;
  if (allowed === true || (Array.isArray(allowed) && allowed.length > 0)) return [];
  return secretsInClear(rollout, own.values, 'give the template `allowPlainSecrets`');
}

function runningIn({ clusters }: ResolvedFleet): Map<string, PlacedInstance> {
  return new Map(clusters.flatMap(({ instances }) => instances.map((placed) => [placed.id, placed] as const)));
}

function namespaceUsers(fleet: ResolvedFleet, { instances }: ResolvedCluster): Map<string | undefined, string[]> {
  const users = new Map<string | undefined, string[]>();
  for (const placed of instances) append(users, fleet.resolveInstance(placed, [])?.namespace, placed.id);
  return users;
}
