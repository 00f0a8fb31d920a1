import { displaySource } from '../core/call-site';
import type { Located } from '../core/field';
import { error, type Problem } from '../core/problem';
import { listSome, quote } from '../core/text';
import { ENGINES, engineNamed } from '../delivery';
import { syncTarget } from '../delivery/layout';
import { patchedSyncObjects, patchesOf, type SyncPatch } from '../delivery/patches';
import { objectName } from '../kubernetes/objects';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';

/**
 * Tries every `delivery.patches`, and gives one problem for each patch that fails. Clusters differ in their engine and
 * source, so a patch of the fleet or of a template has to match an object on only one of them.
 */
export function checkSyncPatches(fleet: ResolvedFleet): Problem[] {
  const failed = new Map<string, Problem>();
  const unmatched = new Map<string, Problem>();
  const matched = new Set<string>();
  for (const cluster of fleet.clusters) {
    const { name, delivery } = cluster;
    const patches = delivery ? patchesOf(fleet, delivery) : [];
    if (delivery === undefined || patches.length === 0) continue;
    const keyOf = ({ owner, index }: SyncPatch): string =>
      JSON.stringify([owner === 'cluster' ? [name] : owner, index]);
    const note = (found: Map<string, Problem>, entry: SyncPatch, problem: Problem): void => {
      if (!found.has(keyOf(entry))) found.set(keyOf(entry), placed(problem, entry, fleet, cluster));
    };

    const objects = patchedSyncObjects(fleet, syncTarget(fleet, name, delivery), (entry, [problem]) => {
      matched.add(keyOf(entry));
      if (problem) note(failed, entry, problem);
    });
    const { syncKind } = engineNamed(delivery.engine);
    for (const entry of patches.filter((one) => !matched.has(keyOf(one)) || typeof one.owner === 'object')) {
      const { owner, patch } = entry;
      const template = typeof owner === 'object' ? owner.template : undefined;
      // A template may be written for fleets with either engine.
      const isForOther = patch.target.kind !== syncKind && ENGINES.some((it) => it.syncKind === patch.target.kind);
      if (template !== undefined && isForOther) continue;
      if (template === undefined || delivery.split !== undefined) {
        const choices = template === undefined ? listSome(objects.map(objectName), 5) : `{ kind: '${syncKind}' }`;
        const details = { field: 'target', hint: `Target one of: ${choices}.` };
        note(unmatched, entry, error(`the target ${quote(patch.target)} matches no sync object`, details));
      } else if (cluster.instances.some((instance) => instance.template.name === template)) {
        const message = `the template has no sync object of its own on the cluster "${name}"`;
        note(failed, entry, error(message, { hint: "Set split: 'template' in the cluster's delivery." }));
      }
    }
  }
  return [...failed.values(), ...[...unmatched].filter(([key]) => !matched.has(key)).map(([, problem]) => problem)];
}

function placed(
  problem: Problem,
  { owner, index }: SyncPatch,
  fleet: ResolvedFleet,
  cluster: ResolvedCluster,
): Problem {
  const definitions = { fleet: fleet.definition, cluster: cluster.definition };
  const where = typeof owner === 'object' ? (fleet.templates.get(owner.template) as Located) : definitions[owner];
  const field = [`delivery.patches[${index}]`, problem.field].filter(Boolean).join('.');
  return { ...displaySource(fleet.folder, where.locate(['delivery', 'patches', index])), ...problem, field };
}
