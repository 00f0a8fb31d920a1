import { type ApiObject, App, Chart, type IResolver, LazyResolver } from 'cdk8s';
import { Construct } from 'constructs';
import type { Problem } from '../core/problem';
import { toNamePart } from '../kubernetes/names';
import type { ChartRequest } from './helm/request';
import type { Includes } from './includes';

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
  readonly kubernetesVersion?: string | undefined;
  /** The charts and manifests of this run, which all instances share. */
  readonly includes?: Includes;
  /** If given, a chart that needs helm is added to this list and has no objects, so that helm can run in parallel. */
  readonly missingCharts?: ChartRequest[] | undefined;
  /** Resolves the path of a chart or of manifests, for an instance that is pinned to a release. */
  readonly resolvePath?: (target: string) => string | undefined;
  /** The files of the release that it is pinned to. */
  readonly frozenFolder?: string | undefined;
  /** Whether any of the instance's values is marked as secret. */
  readonly hasSecrets?: () => boolean;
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

  readonly [INSTANCE_CHART] = true;
  readonly instance: InstanceChartProps;
  /** Constructs add to these, and they are reported with the instance's id. */
  readonly warnings: Problem[] = [];

  constructor(instance: InstanceChartProps) {
    const app = new App({ outdir: '.', recordConstructMetadata: false });
    app.resolvers[app.resolvers.findIndex((resolver) => resolver instanceof LazyResolver)] = LAZY_OF_ANY_COPY;
    super(new Construct(app, instance.template), instance.name, { namespace: instance.namespace });
    this.instance = instance;
  }

  /** `<instance>`, then the ids that lead from here to the construct. It is never cut, so that it stays distinct. */
  nameFor(construct: Construct): string {
    let suffix = '';
    for (let scope: Construct | undefined = construct; scope && scope !== this; scope = scope.node.scope) {
      if (!UNNAMED_IDS.has(scope.node.id)) suffix = `-${toNamePart(scope.node.id)}${suffix}`;
    }
    return this.instance.name + suffix;
  }

  override generateObjectName(apiObject: ApiObject): string {
    return this.nameFor(apiObject);
  }
}
