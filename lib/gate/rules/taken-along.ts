import { append, valueAt } from '../../core/data';
import { groupKindOf, isCrd, type KubeObject, objectName } from '../../kubernetes/objects';
import { isInstanceId } from '../../output/compare';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';

type Held = readonly [id: string, object: KubeObject];

/** Works out whose data a deletion destroys: a Namespace takes its contents along, and a CRD its objects. */
export class TakenAlong {
  private staying: Holders | undefined;
  private leaving: Holders | undefined;

  constructor(private readonly change: ChangeSet) {}

  /** The loss itself, unless those who own the data have expired, and one for each other id that it reaches. */
  spread(loss: Finding, object: KubeObject): Finding[] {
    const { files, pairs, expired } = this.change;
    const container = containerKey(object);
    if (container === undefined) return expired.has(loss.id) ? [] : [loss];

    this.staying ??= new Holders(files.flatMap(({ id, objects }) => objects.map((held): Held => [id, held])));
    this.leaving ??= new Holders(
      pairs.flatMap(({ before, after, from }): Held[] => (before && from && !after ? [[from.id, before]] : [])),
    );
    const others = [...this.staying.in(container)]
      .filter(([id]) => id !== loss.id)
      .map(([id, held]): Finding => {
        const message = `it is deleted, and takes ${objectName(held)} along, which stays in the output`;
        return { ...loss, id, message, hint: `Keep the ${object.kind}, or first protect it from pruning.` };
      });

    // A Namespace in `_fleet/` is there for the instances in it. A CRD may have objects that the fleet does not know.
    const isShared = !isInstanceId(loss.id) && !isCrd(object);
    const owners = isShared ? [...this.leaving.in(container).keys()].sort() : [];
    const open = owners.filter((id) => !expired.has(id));
    if (expired.has(loss.id) || (owners.length > 0 && open.length === 0)) return others;
    return [open.length > 0 ? { ...loss, owners: open } : loss, ...others];
  }
}

/** Set for a Namespace and a CRD, which take other objects along. */
export function containerKey(object: KubeObject): string | undefined {
  if (groupKindOf(object) === 'Namespace') return `namespace ${object.metadata.name}`;
  if (!isCrd(object)) return undefined;
  return `kind ${valueAt(object, ['spec', 'names', 'kind'])}.${valueAt(object, ['spec', 'group'])}`;
}

/** The keys of the Namespace and the CRD that would take an object along. */
export function containersAround(object: KubeObject): string[] {
  return [`namespace ${object.metadata.namespace ?? ''}`, `kind ${groupKindOf(object)}`];
}

/** Which ids have objects in each namespace, and of each kind. */
class Holders {
  private readonly byContainer = new Map<string, Held[]>();

  constructor(all: readonly Held[]) {
    for (const held of all) for (const key of containersAround(held[1])) append(this.byContainer, key, held);
  }

  /** Each id with one of its objects. */
  in(container: string): Map<string, KubeObject> {
    return new Map(this.byContainer.get(container));
  }
}
