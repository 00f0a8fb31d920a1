import { FleetError } from '../../core/errors';
import type { KubeObject } from '../../kubernetes/objects';
import { CHART_ANNOTATION } from './annotations';
import { customApis, joinApis } from './capabilities';
import type { ChartStore } from './chart-store';
import type { ChartOutcome } from './render-charts';
import { type ChartRequest, chartRequest } from './request';

/** One run of an instance's `render`, as its charts see it: what they are told of the cluster, and what they need of it. */
export class ChartPass {
  /** The charts that need helm, if this pass does not run it. They have no objects. */
  readonly missing: ChartRequest[] = [];
  /** Each chart's request before it is told of the cluster's CRDs, in the order of the constructs. */
  readonly asked: ChartRequest[] = [];
  /** By the entry of such a request, those whose outcomes a later run will need. The last gave the objects. */
  readonly needed = new Map<string, readonly ChartRequest[]>();
  /** Those of the charts' releases. */
  readonly namespaces = new Set<string>();
  /** What the charts' CRDs add to the cluster. It is known even if the template then fails. */
  readonly definedApis: string[] = [];
  /** Whether other `clusterApis` may give other objects. */
  asksForApis = false;

  constructor(
    /** What the CRDs of the cluster's instances add to it, as far as is known. */
    private readonly clusterApis: readonly string[] = [],
    private readonly runsHelm = true,
    /** Each chart's requests in the instance's passes so far, by the entry of its first. */
    private readonly history = new Map<string, ChartRequest[]>(),
  ) {}

  next(clusterApis: readonly string[], runsHelm: boolean): ChartPass {
    return new ChartPass(clusterApis, runsHelm, this.history);
  }

  /** A pass that shows what a render asks for, and leaves no trace. */
  withoutHelm(): ChartPass {
    return new ChartPass(this.clusterApis, false, new Map(this.history));
  }

  /** A chart's objects, which the caller must not change. */
  objectsOf(store: ChartStore, alone: ChartRequest): readonly KubeObject[] {
    this.asked.push(alone);
    this.namespaces.add(alone.namespace);
    const first = this.outcomeOf(store, alone);
    if (first === undefined) return [];
    this.asksForApis ||= first.asksForApis;
    const earlier = this.history.get(alone.entry) ?? [alone];
    const request = first.asksForApis ? this.onCluster(store, alone, earlier) : alone;
    const outcome = this.outcomeOf(store, request);
    if (outcome === undefined) return [];
    this.history.set(alone.entry, [...earlier, request]);
    if ('problems' in outcome) throw new FleetError([...store.damageOf(request), ...outcome.problems]);
    // A later run goes the same way, so it needs the earlier outcomes too, even those that are failures.
    this.needed.set(alone.entry, [...earlier, request]);
    this.definedApis.push(...customApis(outcome.objects));
    return outcome.objects;
  }

  private outcomeOf(store: ChartStore, request: ChartRequest): ChartOutcome | undefined {
    if (this.runsHelm || store.has(request)) return store.outcomeOf(request);
    this.missing.push(request);
    return undefined;
  }

  /** As on `helm install`, a chart sees its own `crds/` but not the CRDs of its templates, which it might then leave out. */
  private onCluster(store: ChartStore, alone: ChartRequest, earlier: readonly ChartRequest[]): ChartRequest {
    const outcomes = earlier.map((request) => store.outcomeOf(request));
    const objects = outcomes.flatMap((outcome) => ('objects' in outcome ? outcome.objects : []));
    const own = new Set(customApis(objects.filter(({ metadata }) => !metadata.annotations?.[CHART_ANNOTATION])));
    const others = this.clusterApis.filter((api) => !own.has(api));
    const apiVersions = joinApis(alone.apiVersions, others);
    return apiVersions.length === alone.apiVersions.length ? alone : chartRequest({ ...alone, apiVersions });
  }
}
