import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { problemsOf } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { type HelmResult, pullCharts, type RemoteChart, templateCharts } from '../../exec/helm';
import type { KubeObject } from '../../kubernetes/objects';
import { readDocuments, splitDocuments } from './documents';
import { canReachCluster } from './hooks';
import { readOutput, unstableFields } from './output';
import { FIRST_API, mayContain, withPrintedVersions, writeWithPrelude } from './prelude';
import { type ChartRequest, identityOf, type LocalChart } from './request';
import { mayBeUnstable, mayHoldAddress } from './stability';

type Rendering = { readonly objects: readonly KubeObject[] } | { readonly problems: readonly Problem[] };

export type ChartOutcome = Rendering & {
  /** Whether other APIs may give another outcome. It is false for a chart that could not be fetched. */
  readonly asksForApis: boolean;
};

/** A chart on disk. */
interface PlacedChart {
  readonly path: string;
  readonly asksForApis: boolean;
  readonly readsClock: boolean;
  readonly mayBeUnstable: boolean;
}

type PlacedRequest = ChartRequest & PlacedChart;

const ASKS_FOR_APIS = /\bCapabilities\b(?!\.(?:Kube|Helm)Version)/;
const READS_CLOCK = /(?:\{\{-?|[(|=]|"|\bdate\w*)\s*now\b/;

/** Renders charts, and refuses output that is not stable. It gives the outcomes by cache entry. */
export function renderCharts(requests: readonly ChartRequest[]): Map<string, ChartOutcome> {
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-helm-'));
  const newFolder = (): string => fs.mkdtempSync(temp + path.sep);
  try {
    const places = placeCharts(requests, newFolder);
    const outcomes = new Map<string, ChartOutcome>();
    const ready: PlacedRequest[] = [];
    for (const request of requests) {
      const place = places.get(identityOf(request.source)) as PlacedChart | Problem;
      if ('severity' in place) outcomes.set(request.entry, { problems: [place], asksForApis: false });
      else {
        const asksForApis = place.asksForApis || ASKS_FOR_APIS.test(request.values);
        const apiVersions = asksForApis ? [FIRST_API, ...request.apiVersions] : request.apiVersions;
        ready.push({ ...request, ...place, asksForApis, apiVersions });
      }
    }
    const { firsts, seconds } = renderAndRepeat(ready);
    const outputs = [...new Set([...firsts, ...seconds])].filter((output) => typeof output === 'string');
    const texts = outputs.flatMap(splitDocuments).map(({ text }) => text);
    const read = readDocuments(texts, newFolder());
    ready.forEach(({ entry, releaseName, asksForApis }, index) => {
      // Tests often have random names, which must not make the chart look unstable.
      const objectsIn = (output: string): KubeObject[] =>
        readOutput(splitDocuments(output), read, releaseName).filter(canReachCluster);
      const rendering = renderingOf(firsts[index] as HelmResult, seconds[index] as HelmResult, objectsIn);
      outcomes.set(entry, { ...rendering, asksForApis });
    });
    return outcomes;
  } catch (thrown) {
    const problems = problemsOf(thrown);
    return new Map(requests.map(({ entry }) => [entry, { problems, asksForApis: false }]));
  } finally {
    fs.rmSync(temp, { recursive: true, force: true });
  }
}

/**
 * Renders each request, and once more if its output may differ. Otherwise the second output is the first. Of a chart
 * that looks stable, one release is rendered twice all the same, and all are if that one differs.
 */
function renderAndRepeat(requests: readonly PlacedRequest[]): Record<'firsts' | 'seconds', HelmResult[]> {
  const render = (some: readonly PlacedRequest[]): HelmResult[] =>
    templateCharts(some).map((output) => (typeof output === 'string' ? withPrintedVersions(output) : output));
  const samples = [...new Map(requests.filter((one) => !one.mayBeUnstable).map((one) => [one.path, one])).values()];
  const firsts = render([...requests, ...samples]);
  const ofSamples = firsts.splice(requests.length);
  const firstOf = (request: PlacedRequest): HelmResult => firsts[requests.indexOf(request)] as HelmResult;
  const stable = new Set(samples.filter((one, index) => firstOf(one) === ofSamples[index]).map((one) => one.path));

  const repeated = requests.filter((request) => {
    const first = firstOf(request);
    return typeof first === 'string' && (!stable.has(request.path) || mayHoldAddress(first));
  });
  if (repeated.some(({ readsClock, values }) => readsClock || READS_CLOCK.test(values))) waitForNextSecond();
  const ofRepeated = render(repeated);
  return { firsts, seconds: requests.map((request) => ofRepeated[repeated.indexOf(request)] ?? firstOf(request)) };
}

/** Puts each distinct chart on disk once, or says why it cannot be fetched. */
function placeCharts(requests: readonly ChartRequest[], newFolder: () => string): Map<string, PlacedChart | Problem> {
  // Helm gets a copy of a local chart too, so that it renders exactly what was hashed.
  const place = (files: LocalChart['files']): PlacedChart => ({
    path: writeWithPrelude(files, newFolder()),
    asksForApis: mayContain(files, ASKS_FOR_APIS),
    readsClock: mayContain(files, READS_CLOCK),
    mayBeUnstable: mayBeUnstable(files),
  });
  const places = new Map<string, PlacedChart | Problem>();
  const pulls: (RemoteChart & { folder: string })[] = [];
  for (const [identity, source] of new Map(requests.map(({ source }) => [identityOf(source), source]))) {
    if ('digest' in source) places.set(identity, place(source.files));
    else pulls.push({ ...source, folder: newFolder() });
  }
  pullCharts(pulls).forEach((archive, index) => {
    const placed = typeof archive === 'string' ? place(new Map([['', fs.readFileSync(archive)]])) : archive;
    places.set(identityOf(pulls[index] as RemoteChart), placed);
  });
  return places;
}

/** Two renderings within one second would agree on a timestamp. */
function waitForNextSecond(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1001 - (Date.now() % 1000));
}

function renderingOf(first: HelmResult, second: HelmResult, objectsIn: (output: string) => KubeObject[]): Rendering {
  if (typeof first !== 'string') return { problems: [first] };
  try {
    const objects = objectsIn(first);
    if (typeof second !== 'string') return { problems: [second] };
    const problems = first === second ? [] : unstableFields(objects, objectsIn(second));
    return problems.length > 0 ? { problems } : { objects };
  } catch (thrown) {
    return { problems: problemsOf(thrown) };
  }
}
