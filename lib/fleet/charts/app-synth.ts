import type { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { PlainObject } from '../../constructs/plain-object';
import type { KubeObject } from '../../kubernetes/objects';

interface Charts {
  readonly charts: ReadonlyMap<string, Chart>;
  /** The checked objects of every cluster. */
  build(): ReadonlyMap<string, KubeObject[]>;
  /** Throws if `app.synth()` would write a second copy of the fleet. */
  beforeAppSynth(): void;
}

/**
 * Lets an App synthesize a fleet's charts. cdk8s has no hook for this. It would take each instance for a chart of its
 * own, and two at the same path for one, so while it looks, a cluster's chart shows only its finished objects.
 */
export function joinAppSynth(app: App, fleet: Charts): void {
  // An earlier fleet in the same App has replaced these already.
  const before = Object.create(Object.getPrototypeOf(app), Object.getOwnPropertyDescriptors(app)) as App;
  let isShowing = false;

  function showing<Result>(objects: ReadonlyMap<string, KubeObject[]>, work: () => Result): Result {
    isShowing = true;
    const restores = [...fleet.charts].map(([name, chart]) => show(chart, objects.get(name) ?? []));
    try {
      return work();
    } finally {
      for (const restore of restores) restore();
      isShowing = false;
    }
  }

  app.synth = (): void => {
    fleet.beforeAppSynth();
    showing(fleet.build(), () => before.synth.call(app));
  };
  app.synthYaml = (): string => showing(fleet.build(), () => before.synthYaml.call(app));
  const charts = (): Chart[] => Reflect.get(before, 'charts', app);
  Object.defineProperty(app, 'charts', {
    configurable: true,
    get: () => (isShowing ? charts() : showing(new Map(), charts)),
  });
}

function show(chart: Chart, objects: KubeObject[]): () => void {
  const finished = new Construct(chart, '_finished');
  for (const [index, object] of objects.entries()) new PlainObject(finished, `${object.kind}.${index}`, object);
  Object.defineProperty(chart.node, 'children', { configurable: true, value: [finished] });
  Object.defineProperty(chart, 'toJson', { configurable: true, value: () => objects });
  return () => {
    Reflect.deleteProperty(chart, 'toJson');
    Reflect.deleteProperty(chart.node, 'children');
    chart.node.tryRemoveChild(finished.node.id);
  };
}
