import { AsyncLocalStorage } from 'node:async_hooks';
import { type App, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Fleet } from '../../config/fleet';
import { isMap } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { problemsOfThrow } from '../../core/thrown';
import type { KubeObject } from '../../kubernetes/objects';
import { currentLoading } from '../../project/conditions';
import { clockOf } from '../../project/options';
import { type Project, toProject } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { RenderedCluster } from '../../render/model';
import { renderCluster } from '../../render/render-cluster';
import { type RenderHooks, RenderRun } from '../../render/render-run';
import type { ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { Build } from '../build';
import { joinAppSynth } from './app-synth';
import { ClusterChart } from './cluster-chart';
import { CopiedSecrets } from './copied-secrets';
import { HeldInstance } from './held-instance';

/** How many resolvers cdk8s puts after the user's own. */
const STOCK_RESOLVERS = 3;

/** Set in templates, and in the timers and promises that they start. */
const inTemplate = new AsyncLocalStorage<true>();

const ONE_WRITER_HINT =
  'Remove app.synth(): synthFleet and the commands write the fleet. If the App has other charts, give the ClusterFleet an App of its own, and them an outdir other than dist/.';

/** What is behind a `ClusterFleet`: it runs each template once, and every build takes its objects from those constructs. */
export class FleetCharts {
  readonly charts = new Map<string, ClusterChart>();
  readonly project: Project;
  readonly #held = new Map<string, HeldInstance>();
  readonly #run: RenderRun;
  /** Digests of what the constructs were made from, and of what they gave before the user had them. */
  readonly #inputs: string;
  readonly #untouched: string[] = [];
  readonly #copiedSecrets: CopiedSecrets;
  #writer: 'app' | 'fleet' | undefined;

  constructor(
    private readonly owner: Construct,
    definition: Fleet,
  ) {
    const loading = currentLoading();
    const { problems: _problems, root = process.cwd(), ...conditions } = loading ?? {};
    const app = owner.node.root as App;
    const plain = toProject(definition, root);
    this.project = {
      ...plain,
      ...conditions,
      fleet: withContext(plain.fleet, owner.node.getAllContext()),
      now: clockOf(loading ?? {}),
      hooksFor: (fleet) => this.#hooksFor(fleet),
    };
    const fleet = resolveProject(this.project, {});
    this.#inputs = inputsOf(fleet);
    this.#run = new RenderRun(fleet, {
      resolvers: app.resolvers?.slice(0, -STOCK_RESOLVERS),
      onRendered: (instance, scope) => {
        // An instance is rendered again once its Helm charts know the cluster's CRDs.
        if (!this.charts.has(instance.cluster.name)) this.#held.set(instance.id, new HeldInstance(instance, scope));
      },
    });

    const problems = [...fleet.problems];
    const untouched = fleet.clusters.map((cluster) => {
      const rendered = inTemplate.run(true, () => renderCluster(cluster, this.#run, problems));
      this.#addChart(rendered);
      return rendered;
    });
    this.#copiedSecrets = new CopiedSecrets(untouched);
    if (loading === undefined) failOnErrors(problems);
    else loading.problems.push(...problems);
    // A command that loads the project is the one that writes it.
    if (loading !== undefined) this.#writer = 'fleet';
    joinAppSynth(app, this);
  }

  /** The checked objects of some clusters, or of all. */
  build(clusters?: readonly string[]): Map<string, KubeObject[]> {
    const built = [...new Build(this.project, { clusters }).clusters()];
    return new Map(built.map(({ name, files }) => [name, files.flatMap(({ objects }) => objects)]));
  }

  warnings(): readonly Problem[] {
    return new Build(this.project, {}).validate();
  }

  beforeAppSynth(): void {
    if (this.#writer === 'fleet') fail('app.synth() would write a second copy of the fleet', { hint: ONE_WRITER_HINT });
    this.#writer = 'app';
  }

  /** Throws if `app.synth()` has written the fleet. */
  beforeSynthFleet(): void {
    if (this.#writer === 'app') {
      fail('app.synth() has written a copy of the fleet already', {
        hint: `Delete the files that it wrote. ${ONE_WRITER_HINT}`,
      });
    }
    this.#writer = 'fleet';
  }

  #addChart(rendered: RenderedCluster): void {
    const { name } = rendered.cluster;
    const chart = new ClusterChart(this.owner, name, () => this.build([name]).get(name) ?? []);
    const held = rendered.instances.flatMap(({ instance }) => this.#held.get(instance.id) ?? []);
    chart.fill(rendered.shared, held);
    for (const { scope } of held) scope.mayAdd = () => inTemplate.getStore() === undefined;
    this.charts.set(name, chart);
    this.#untouched.push(outputOf(rendered));
  }

  #hooksFor(fleet: ResolvedFleet): RenderHooks {
    this.#refuseStrayCharts();
    const { includes, hooks } = this.#run;
    const fromCharts: RenderHooks = {
      resolvers: hooks.resolvers,
      includes,
      scopeOf: (instance) => this.#heldFor(instance)?.scope,
      amend: (rendered) => this.#amend(rendered),
    };
    if (inputsOf(fleet) === this.#inputs) return fromCharts;

    // The constructs are of another fleet than the one asked for. They can be made again, but the user's changes cannot.
    const run = new RenderRun(this.#run.fleet, fromCharts);
    const outputs = run.fleet.clusters.map((cluster) => outputOf(this.#amend(renderCluster(cluster, run, []))));
    if (outputs.every((output, index) => output === this.#untouched[index])) return { resolvers: hooks.resolvers };
    return fail('the ClusterFleet was made for other instances than the fleet has now, and its charts were changed', {
      hint: 'Make it again after the sources change. To render it for another time, set FLEET_NOW before it is made.',
    });
  }

  #heldFor({ id, values }: ResolvedInstance): HeldInstance | undefined {
    const held = this.#held.get(id);
    return held && digestOf(held.instance.values) === digestOf(values) ? held : undefined;
  }

  #amend(rendered: RenderedCluster): RenderedCluster {
    const remade = rendered.instances.find(({ instance }) => this.#heldFor(instance) === undefined);
    if (remade !== undefined) {
      fail('the instance does not render as it did when the ClusterFleet was made', {
        instance: remade.instance.id,
        hint: 'Take any time or random value out of the template and its schema.',
      });
    }
    try {
      const amended = this.charts.get(rendered.cluster.name)?.amend(rendered) ?? rendered;
      failOnErrors(this.#copiedSecrets.problemsIn(amended));
      return amended;
    } catch (thrown) {
      const culprit = `an object in the chart "${rendered.cluster.name}"`;
      throw new FleetError(problemsOfThrow(thrown, culprit, this.project.root, {}));
    }
  }

  #refuseStrayCharts(): void {
    const { node } = this.owner;
    const ours = new Set<Construct>(this.charts.values());
    const strays = node.children.filter((child) => !ours.has(child)).flatMap((child) => child.node.findAll());
    const removed = [...this.charts].filter(([name, chart]) => node.tryFindChild(name) !== chart);
    failOnErrors([
      ...strays
        .filter((stray) => Chart.isChart(stray) || 'apiGroup' in stray)
        .slice(0, 1)
        .map((stray) =>
          error(`${stray.node.path} is in the ClusterFleet and in no cluster's chart, so it would not be written`, {
            hint: "Make it in fleet.chart('<cluster>'), or add a cluster to the fleet's `clusters`.",
          }),
        ),
      // Only `app.synth()` would write these, and it is refused once the fleet has another writer.
      ...(this.#writer === 'fleet' ? objectsBeside(node.root) : [])
        .filter((one) => !strays.includes(one))
        .slice(0, 1)
        .map((stray) =>
          error(`${stray.node.path} is in the App and outside the ClusterFleet, so it would not be written`, {
            hint: "Make it in fleet.chart('<cluster>'), or give its Chart an App of its own, with an outdir other than dist/.",
          }),
        ),
      ...removed.map(([name]) =>
        error(`the chart "${name}" was removed from the ClusterFleet, which does not remove the cluster`, {
          hint: "Take the cluster out of the fleet's `clusters`, or give it `managed: false`.",
        }),
      ),
    ]);
  }
}

/** The API objects under a scope that are in no cluster's chart, of this fleet or another. */
function objectsBeside(scope: Construct): Construct[] {
  // cdk8s makes `instanceof` of any subclass true for every Chart.
  if (scope.constructor === ClusterChart) return [];
  return 'apiGroup' in scope ? [scope] : scope.node.children.flatMap(objectsBeside);
}

/** The fleet's own `context` is nearer to the templates than the App's. One that is no map is left to be reported. */
function withContext(fleet: Fleet, inherited: object): Fleet {
  return isMap(fleet.context ?? {}) ? { ...fleet, context: { ...inherited, ...fleet.context } } : fleet;
}

function inputsOf({ clusters, unmanaged }: ResolvedFleet): string {
  return digestOf(
    [...clusters, ...unmanaged].map(({ definition: { instances: _listed, ...settings }, view, instances }) => [
      settings,
      view.kubernetesVersion,
      instances.map(({ id, stage, declared }) => [id, stage.release, declared.props]),
    ]),
  );
}

function outputOf({ shared, instances }: RenderedCluster): string {
  return digestOf([...shared, ...instances].map(({ objects }) => objects));
}

function digestOf(value: unknown): string {
  return sha256Hex(JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? String(item) : item)));
}
