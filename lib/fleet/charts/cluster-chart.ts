import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { collectApiObjects, PlainObject } from '../../constructs/plain-object';
import { fail, failOnErrors } from '../../core/errors';
import { error } from '../../core/problem';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { isClusterScoped } from '../../kubernetes/scope';
import { isBuiltInGroup } from '../../kubernetes/validation/schema/versions';
import type { RenderedCluster, SharedObjects } from '../../render/model';
import type { HeldInstance } from './held-instance';

const SHARED = '_fleet';

/** The file in `_fleet/` for the objects that the user adds to a cluster's chart. */
const ADDED = 'added';

/** A file that the fleet generates. Its objects are generated again for each build, into the data of the constructs. */
interface SharedFile {
  readonly scope: Construct;
  readonly data: ReadonlyMap<string, KubeObject>;
}

/** One cluster's chart: each instance's own constructs under `<template>/<instance>`, and the fleet's under `_fleet`. */
export class ClusterChart extends Chart {
  readonly #instances = new Map<string, HeldInstance>();
  readonly #shared = new Map<string, SharedFile>();
  readonly #build: () => KubeObject[];

  /** `build` gives the cluster's checked objects. */
  constructor(scope: Construct, name: string, build: () => KubeObject[]) {
    super(scope, name);
    this.#build = build;
  }

  override toJson(): KubeObject[] {
    return this.#build();
  }

  fill(shared: readonly SharedObjects[], instances: readonly HeldInstance[]): void {
    const folder = (id: string): Construct => this.node.tryFindChild(id) ?? new Construct(this, id);
    for (const { name, objects } of shared) {
      const scope = new Construct(folder(SHARED), name);
      const data = new Map([...byId(objects)].map(([id, object]) => [id, { ...object }]));
      for (const [id, object] of data) new PlainObject(scope, id, object);
      this.#shared.set(name, { scope, data });
    }
    for (const held of instances) {
      held.attachTo(folder(held.instance.template.name));
      this.#instances.set(held.instance.id, held);
    }
  }

  /** Adds what the user did outside the instances: changes to the fleet's objects, removals, and objects of their own. */
  amend({ instances, shared, ...rest }: RenderedCluster): RenderedCluster {
    const [invalid] = this.node.validate();
    if (invalid !== undefined) fail(`the chart "${this.node.id}" is not valid: ${invalid}`);
    const present = new Set(this.node.children.flatMap((folder) => folder.node.children));
    const files = shared.map((file) => ({ ...file, objects: this.#objectsOf(file, present) }));
    const added = this.#added().map(toObject);
    failOnErrors(
      added.filter(lacksNamespace).map((object) =>
        error('the object is in no instance and has no namespace, so where it goes would depend on what applies it', {
          instance: `${this.node.id}/${SHARED}/${ADDED}`,
          object: objectName(object),
          hint: "Give it metadata.namespace, or make it in an instance's scope.",
        }),
      ),
    );
    return {
      ...rest,
      instances: instances.map((rendered) => {
        const held = this.#instances.get(rendered.instance.id);
        return held === undefined || present.has(held.scope) ? rendered : { ...rendered, objects: [] };
      }),
      shared: added.length === 0 ? files : [...files, { name: ADDED, objects: added }],
    };
  }

  #objectsOf({ name, objects }: SharedObjects, present: ReadonlySet<Construct>): KubeObject[] {
    const file = this.#shared.get(name);
    if (file === undefined) return objects;
    if (!present.has(file.scope)) return [];
    const fresh = byId(objects);
    for (const [id, data] of file.data) Object.assign(data, fresh.get(id));
    const isGone = ({ node }: ApiObject): boolean => file.data.has(node.id) && !fresh.has(node.id);
    const kept = collectApiObjects(file.scope).filter((apiObject) => !isGone(apiObject));
    return [...kept.map(toObject), ...[...fresh].filter(([id]) => !file.data.has(id)).map(([, object]) => object)];
  }

  #added(): ApiObject[] {
    const ours = new Set<Construct>([...this.#instances.values(), ...this.#shared.values()].map(({ scope }) => scope));
    return this.node.children.flatMap((child) => {
      const { children } = child.node;
      const theirs = children.filter((one) => !ours.has(one));
      return theirs.length === children.length ? collectApiObjects(child) : theirs.flatMap(collectApiObjects);
    });
  }
}

/** A custom kind may have no namespaces. */
function lacksNamespace(object: KubeObject): boolean {
  return !object.metadata.namespace && isBuiltInGroup(object.apiVersion) && !isClusterScoped(object);
}

function byId(objects: readonly KubeObject[]): Map<string, KubeObject> {
  const found = new Map<string, KubeObject>();
  for (const [index, object] of objects.entries()) {
    const id = `${object.kind}.${object.metadata.name}`;
    found.set(found.has(id) ? `${id}.${index}` : id, object);
  }
  return found;
}

function toObject(apiObject: ApiObject): KubeObject {
  return apiObject.toJson() as KubeObject;
}
