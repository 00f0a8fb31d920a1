import { type ApiObject, App, Chart, type IResolver, LazyResolver } from 'cdk8s';
import { Construct, type Node } from 'constructs';
import { isMap } from '../core/data';
import { FleetError, fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { toNamePart } from '../kubernetes/names';
import type { KubeObject } from '../kubernetes/objects';
import type { ChartPass } from './helm/chart-pass';
import type { Includes } from './includes';
import { asWarning, missingValueIn } from './missing-values';
import { collectApiObjects } from './plain-object';

const INSTANCE_CHART = Symbol.for('cdk8s-fleet.InstanceChart');

/** Ids that cdk8s and its libraries give to a construct's main object. They add nothing to its name. */
const UNNAMED_IDS = new Set(['main', 'Default', 'Resource']);

/** cdk8s' own resolver asks `instanceof`, and so misses a `Lazy` made by a second copy of cdk8s. */
const LAZY_OF_ANY_COPY: IResolver = {
  resolve(context): void {
    if (typeof context.value.produce === 'function') context.replaceValue(context.value.produce());
  },
};

/** The instance that is being rendered, as far as constructs need it. */
interface InstanceChartProps {
  readonly template: string;
  readonly name: string;
  readonly namespace: string;
  /** Its place in an app that it was adopted from. Names are then made as they were there. */
  readonly constructPath?: string | undefined;
  /** What `node.tryGetContext` gives. */
  readonly context?: Readonly<Record<string, unknown>> | undefined;
  readonly resolvers?: readonly IResolver[] | undefined;
  readonly kubernetesVersion?: string | undefined;
  /** The charts and manifests of this run, which all instances share. */
  readonly includes?: Includes;
  /** What its charts are told of the cluster, and what they need of it. */
  readonly chartPass?: ChartPass | undefined;
  /** Resolves the path of a chart or of manifests, for an instance that is pinned to a release. */
  readonly resolvePath?: (target: string) => string | undefined;
  /** The files of the release that it is pinned to. */
  readonly frozenFolder?: string | undefined;
  /** Whether it runs a release that was frozen before its mistakes were refused. */
  readonly isLenient?: boolean;
}

/**
 * The scope that `render` is given. Each sits in an App of its own at the path `<template>/<name>`, because cdk8s-plus
 * hashes construct paths into selectors: they must not depend on the fleet's name or on how it is synthesized.
 */
export class InstanceChart extends Chart {
  /** The instance that a construct belongs to, if any. */
  static find(construct: Construct): InstanceChart | undefined {
    for (let scope: Construct | undefined = construct; scope; scope = scope.node.scope) {
      if (INSTANCE_CHART in scope) return scope as InstanceChart;
    }
    return undefined;
  }

  /** One for all charts: V8 keeps a getter among its long-lived objects, and with it all that the getter closes over. */
  static readonly #lock: PropertyDescriptor = {
    get(this: Node): false {
      return (this.scopes.at(-1) as InstanceChart).#refuseLateConstruct();
    },
  };

  readonly [INSTANCE_CHART] = true;
  readonly instance: InstanceChartProps;
  /** Constructs add to these, and they are reported with the instance's id. */
  readonly warnings: Problem[] = [];
  /** The scopes of the templates that it includes. */
  readonly parts = new Map<Construct, { readonly template: string; readonly name: string }>();
  /** The ids of the instances that it refers to, and the release that each runs. */
  readonly references = new Map<string, string | undefined>();

  /** cdk8s reads these from the root, which is this chart if its path is empty. */
  readonly resolvers: IResolver[];
  /** Set by a `ClusterFleet`: whether the code that is running may add constructs although `render` has returned. */
  mayAdd: (() => boolean) | undefined;
  /** Set by a `ClusterFleet`: applies the user's patches to a finished object. */
  amend: ((apiObject: ApiObject, object: KubeObject) => KubeObject) | undefined;
  /** True while the constructs are being turned into objects. */
  isFinishing = false;

  constructor(instance: InstanceChartProps) {
    const { template, name, namespace, constructPath, context, resolvers = [] } = instance;
    const app = new App({ outdir: '.', recordConstructMetadata: false, resolvers: [...resolvers] });
    app.resolvers[app.resolvers.findLastIndex((resolver) => resolver instanceof LazyResolver)] = LAZY_OF_ANY_COPY;
    const entries = Object.entries(isMap(context) ? context : {});
    for (const [key, value] of entries) app.node.setContext(key, value);
    const ids = constructPath?.split('/').filter((id) => id !== '') ?? [template, name];
    const id = ids.pop();
    const parent = ids.reduce((scope: Construct, step) => new Construct(scope, step), app);
    super((id === undefined ? undefined : parent) as Construct, id ?? '', { namespace });
    this.instance = instance;
    this.resolvers = app.resolvers;
    if (id === undefined) for (const [key, value] of entries) this.node.setContext(key, value);
  }

  /**
   * `<instance>`, then the ids that lead from here to the construct. It is never cut, so that it stays distinct.
   * In an adopted chart only an included part has one, and any other construct names itself as it does outside a fleet.
   */
  nameFor(construct: Construct): string | undefined {
    const isAdopted = this.instance.constructPath !== undefined;
    return isAdopted && !construct.node.scopes.some((scope) => this.parts.has(scope))
      ? undefined
      : this.#name(construct);
  }

  /** Records the scope of an included template, and gives the name that its objects start with. */
  addPart(scope: Construct, template: string): string {
    const name = this.#name(scope);
    this.parts.set(scope, { template, name });
    return name;
  }

  #name(construct: Construct): string {
    let suffix = '';
    for (let scope: Construct | undefined = construct; scope && scope !== this; scope = scope.node.scope) {
      if (!UNNAMED_IDS.has(scope.node.id)) suffix = `-${toNamePart(scope.node.id)}${suffix}`;
    }
    return this.instance.name + suffix;
  }

  override generateObjectName(apiObject: ApiObject): string {
    return this.nameFor(apiObject) ?? super.generateObjectName(apiObject);
  }

  /** Ends the render. A construct that is made above this chart, or after this call, would never be written. */
  close(): void {
    for (let child: Construct = this; child.node.scope; child = child.node.scope) {
      const { children } = child.node.scope.node;
      if (children.length === 1) continue;
      fail(`the construct "${children.find((one) => one !== child)?.node.id}" is outside the instance's scope`, {
        hint: 'Make it in the scope that render is given.',
      });
    }
    const { constructPath } = this.instance;
    if (constructPath && Chart.isChart(this.node.tryFindChild(this.node.id))) {
      const above = this.node.scope?.node.path;
      fail(`the Chart "${this.node.id}" is now at ${this.node.path}/${this.node.id}, which changes its names`, {
        hint: `constructPath is the path of the scope that holds the Chart. Set it to '${above}'.`,
      });
    }
    // Every new construct asks each scope above it whether it is locked.
    Object.defineProperty(this.node, 'locked', InstanceChart.#lock);
  }

  /** Gives `work` the API objects to turn into plain data, one for one. */
  finish(work: (apiObjects: ApiObject[]) => (KubeObject | undefined)[]): (KubeObject | undefined)[] {
    this.isFinishing = true;
    try {
      const apiObjects = collectApiObjects(this);
      const objects = work(apiObjects);
      apiObjects.forEach((apiObject, index) => {
        const problem = objects[index] && missingValueIn(apiObject, objects[index]);
        if (problem !== undefined) this.#reportMissing(problem);
      });
      return objects;
    } finally {
      this.isFinishing = false;
    }
  }

  #reportMissing(problem: Problem): void {
    if (!this.instance.isLenient) throw new FleetError([problem]);
    // A `ClusterFleet` finishes its constructs more than once.
    const isKnown = this.warnings.some(({ object, field }) => object === problem.object && field === problem.field);
    if (!isKnown) this.warnings.push(asWarning(problem));
  }

  #refuseLateConstruct(): false {
    if (!this.isFinishing && this.mayAdd?.()) return false;
    return fail(`a construct was added to ${this.instance.template}/${this.instance.name} after its render returned`, {
      hint: 'Make every construct before render returns: not in a timer, a promise, a Lazy or the render of another instance.',
    });
  }
}
