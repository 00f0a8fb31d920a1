import { displaySource } from '../core/call-site';
import { error, formatSource, type Problem } from '../core/problem';
import { type KubeObject, nodePortsOf, objectKey, objectName } from '../kubernetes/objects';
import type { RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { PlacedInstance, ResolvedFleet, ResolvedInstance } from '../resolve/model';

/** An object, and the instance or `_fleet/` file that it is in. */
interface Owned {
  readonly id: string;
  readonly instance?: ResolvedInstance;
  readonly object: KubeObject;
}

/** Finds an object or a node port that is used twice in one cluster. */
export function checkCollisions({ cluster, instances, shared }: RenderedCluster, { fleet }: RenderRun): Problem[] {
  const problems: Problem[] = [];
  const objects = new Map<string, Owned>();
  const nodePorts = new Map<number, Owned>();

  function report({ id, instance, object }: Owned, field: string, message: string, hint: string): void {
    const source = displaySource(fleet.folder, instance?.declared.locate());
    problems.push(error(message, { ...source, instance: id, object: objectName(object), field, hint }));
  }

  function add(owned: Owned): void {
    const key = objectKey(owned.object);
    const first = objects.get(key);
    if (first?.id === owned.id) {
      const hint = 'Give one of them another name or construct id.';
      report(owned, 'metadata.name', 'the instance renders this object twice', hint);
    } else if (first !== undefined) {
      const hint = "Put the instance's name in the object's name, or give each instance a namespace of its own.";
      report(owned, 'metadata.name', `${first.id} renders this object too`, hint);
    } else objects.set(key, owned);

    if (first !== undefined) return;
    // One Service may use a port for TCP and for UDP, but the server gives a number to one Service only.
    for (const [field, port] of nodePortsOf(owned.object)) {
      const user = nodePorts.get(port) ?? owned;
      nodePorts.set(port, user);
      if (user === owned) continue;
      const message = `the node port ${port} is also used by ${objectName(user.object)} of ${user.id}`;
      report(owned, field, message, 'Give one of them another port.');
    }
  }

  for (const { name, objects } of shared)
    for (const object of objects) add({ id: `${cluster.name}/_fleet/${name}`, object });
  // The later one is blamed, which must not be one whose problems are dropped because it is left alone.
  const storedFirst = instances.toSorted((a, b) => Number(!a.instance.stored) - Number(!b.instance.stored));
  for (const { instance, objects } of storedFirst)
    for (const object of objects) add({ id: instance.id, instance, object });
  return problems;
}

/** Finds an `exclusive` template's names that are on two clusters. It needs no rendering, so it sees the whole fleet. */
export function checkExclusiveNames({ clusters, folder }: ResolvedFleet): Problem[] {
  const problems: Problem[] = [];
  const owners = new Map<string, PlacedInstance>();
  for (const instance of clusters.flatMap((cluster) => cluster.instances)) {
    if (!instance.template.props.exclusive) continue;
    const key = `${instance.template.name}/${instance.name}`;
    const first = owners.get(key) ?? instance;
    owners.set(key, first);
    if (first === instance) continue;
    const [here, there] = [instance, first].map(({ declared }) => displaySource(folder, declared.locate()));
    const message = `the template is exclusive, and ${first.id} (${formatSource(there)}) has the same name`;
    const hint = 'Keep it on one cluster, or rename one of them.';
    problems.push(error(message, { ...here, instance: instance.id, field: 'name', hint }));
  }
  return problems;
}
