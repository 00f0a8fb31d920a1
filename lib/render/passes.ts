import { customApis, joinApis } from '../constructs/helm/capabilities';
import { ChartPass } from '../constructs/helm/chart-pass';
import type { Problem } from '../core/problem';
import type { PlacedInstance, ResolvedCluster, ResolvedInstance, StoredOutput } from '../resolve/model';
import { withChartsAhead } from './charts-ahead';
import type { RenderedInstance } from './model';
import { renderInstance } from './render-instance';
import type { RenderRun } from './render-run';

/** The latest run of an instance's `render`. Only the problems of the last one count. */
interface Attempt {
  readonly instance: ResolvedInstance;
  readonly charts: ChartPass;
  readonly rendered: RenderedInstance | undefined;
  readonly problems: readonly Problem[];
}

/** Renders a cluster's instances. Those that fail are left out, and their errors are added to `problems`. */
export function renderInPasses(
  cluster: ResolvedCluster,
  run: RenderRun,
  problems: Problem[],
  onInstance?: () => void,
): RenderedInstance[] {
  let apis: readonly string[] = [];
  const attempt = (instance: ResolvedInstance, charts: ChartPass): Attempt => {
    const found: Problem[] = [];
    return { instance, charts, rendered: renderInstance(instance, run, found, charts), problems: found };
  };
  const again = ({ instance, charts }: Attempt, runsHelm: boolean): Attempt =>
    attempt(instance, charts.next(apis, runsHelm));
  // A template's `render` is synchronous, so helm can run in parallel only here, between two passes.
  const withCharts = (attempts: readonly Attempt[]): Attempt[] => {
    const waiting = attempts.filter(({ charts }) => charts.missing.length > 0);
    const missing = waiting.flatMap(({ charts }) => charts.missing);
    const templates = new Set(waiting.map(({ instance }) => instance.template.name));
    // What a later pass asks for depends on the rest of its cluster.
    run.includes.charts.render(apis.length === 0 ? withChartsAhead(missing, templates, cluster, run) : missing);
    return attempts.map((one) => (one.charts.missing.length > 0 ? again(one, true) : one));
  };

  let attempts = withCharts(
    cluster.instances.flatMap((placed) => {
      if (placed.stored) return [standIn(placed, placed.stored)];
      const instance = run.fleet.resolveInstance(placed, problems);
      const first = instance ? [attempt(instance, new ChartPass(apis, false))] : [];
      onInstance?.();
      return first;
    }),
  );
  // A chart may ask for a CRD that another instance installs, and may then install one itself.
  while (attempts.some(({ charts }) => charts.asksForApis)) {
    const defined = attempts.flatMap(({ rendered, charts }) =>
      rendered ? customApis(rendered.objects) : charts.definedApis,
    );
    const all = joinApis(apis, defined);
    if (all.length === apis.length) break;
    apis = all;
    attempts = withCharts(attempts.map((one) => (one.charts.asksForApis ? again(one, false) : one)));
  }

  return attempts.flatMap(({ rendered, problems: found }) => {
    problems.push(...found);
    return rendered ?? [];
  });
}

/** Gives the rest of the cluster what it takes from an instance that is not rendered: its CRDs, names and namespaces. */
function standIn(placed: PlacedInstance, { objects, namespaces }: StoredOutput): Attempt {
  const instance = {
    ...placed,
    namespace: '',
    annotations: {},
    patches: [],
    values: {},
    ignoredValues: [],
    layers: [],
  };
  const rendered = { instance, objects: structuredClone([...objects]), chartNamespaces: namespaces };
  return { instance, charts: new ChartPass([], false), rendered, problems: [] };
}
