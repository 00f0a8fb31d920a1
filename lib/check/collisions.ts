import { displaySource } from '../core/call-site';
import { error, type Problem } from '../core/problem';
import { type KubeObject, nodePortsOf, objectKey, objectName } from '../kubernetes/objects';
import type { RenderedCluster } from '../render/model';
import type { ResolvedInstance } from '../resolve/model';

/** An object, and the instance or `_fleet/` file that it is in. */
interface Claim {
  readonly id: string;
  readonly instance?: ResolvedInstance;
  readonly object: KubeObject;
}

/** Finds what two parts of one cluster both claim: an object, or a node port. */
export function checkCollisions({ cluster, instances, shared }: RenderedCluster, root: string | undefined): Problem[] {
  const problems: Problem[] = [];
  const objects = new Map<string, Claim>();
  const nodePorts = new Map<number, Claim>();

  function report({ id, instance, object }: Claim, field: string, message: string, hint: string): void {
    const source = displaySource(root, instance?.declared.locate());
    problems.push(error(message, { ...source, instance: id, object: objectName(object), field, hint }));
  }

  function add(claim: Claim): void {
    const key = objectKey(claim.object);
    const first = objects.get(key);
    if (first?.id === claim.id) {
      report(
        claim,
        'metadata.name',
        'the instance renders this object twice',
        'Give one of them another name or construct id.',
      );
    } else if (first !== undefined) {
      const hint = "Put the instance's name in the object's name, or give each instance a namespace of its own.";
      report(claim, 'metadata.name', `${first.id} renders this object too`, hint);
    } else objects.set(key, claim);

    if (first !== undefined) return;
    // One Service may use a port for TCP and for UDP, but the server gives a number to one Service only.
    for (const [field, port] of nodePortsOf(claim.object)) {
      const user = nodePorts.get(port) ?? claim;
      nodePorts.set(port, user);
      if (user === claim) continue;
      const message = `the node port ${port} is also used by ${objectName(user.object)} of ${user.id}`;
      report(claim, field, message, 'Give one of them another port.');
    }
  }

  for (const { name, objects } of shared)
    for (const object of objects) add({ id: `${cluster.name}/_fleet/${name}`, object });
  for (const { instance, objects } of instances)
    for (const object of objects) add({ id: instance.id, instance, object });
  return problems;
}
