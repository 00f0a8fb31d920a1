import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { problemsOf } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { type HelmResult, pullCharts, type RemoteChart, templateCharts } from '../../exec/helm';
import type { KubeObject } from '../../kubernetes/objects';
import { readOutput, unstableFields } from './output';
import { type ChartRequest, identityOf, writeLocalChart } from './request';

export type ChartOutcome = { readonly objects: readonly KubeObject[] } | { readonly problems: readonly Problem[] };

/** Renders each chart twice, to find output that is not stable. It gives the outcomes by cache entry. */
export function renderCharts(requests: readonly ChartRequest[]): Map<string, ChartOutcome> {
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-helm-'));
  try {
    const places = placeCharts(requests, temp);
    const outcomes = new Map<string, ChartOutcome>();
    const ready: (ChartRequest & { path: string })[] = [];
    for (const request of requests) {
      const place = places.get(identityOf(request.source)) as HelmResult;
      if (typeof place === 'string') ready.push({ ...request, path: place });
      else outcomes.set(request.entry, { problems: [place] });
    }
    const firsts = templateCharts(ready);
    if (ready.some(mayReadClock)) waitForNextSecond();
    const seconds = templateCharts(ready);
    ready.forEach(({ entry }, index) => {
      outcomes.set(entry, outcomeOf(firsts[index] as HelmResult, seconds[index] as HelmResult));
    });
    return outcomes;
  } catch (thrown) {
    const problems = problemsOf(thrown);
    return new Map(requests.map(({ entry }) => [entry, { problems }]));
  } finally {
    fs.rmSync(temp, { recursive: true, force: true });
  }
}

/** Puts each distinct chart on disk once, and gives its path or why it cannot be fetched. */
function placeCharts(requests: readonly ChartRequest[], temp: string): Map<string, HelmResult> {
  const places = new Map<string, HelmResult>();
  const pulls: (RemoteChart & { folder: string })[] = [];
  for (const [identity, source] of new Map(requests.map(({ source }) => [identityOf(source), source]))) {
    const folder = fs.mkdtempSync(temp + path.sep);
    if ('digest' in source) places.set(identity, writeLocalChart(source, folder));
    else pulls.push({ ...source, folder });
  }
  const archives = pullCharts(pulls);
  for (const [index, pull] of pulls.entries()) places.set(identityOf(pull), archives[index] as HelmResult);
  return places;
}

function mayReadClock({ source, values }: ChartRequest): boolean {
  if (!('files' in source)) return true;
  const callsNow = (text: string): boolean => /(?:\{\{-?|[(|=]|"|\bdate\w*)\s*now\b/.test(text);
  const mayCallNow = ([name, bytes]: [string, Buffer]): boolean =>
    name === '' || name.endsWith('.tgz') || callsNow(bytes.toString());
  return callsNow(values) || [...source.files].some(mayCallNow);
}

/** Two renderings within one second would agree on a timestamp. */
function waitForNextSecond(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1001 - (Date.now() % 1000));
}

function outcomeOf(first: HelmResult, second: HelmResult): ChartOutcome {
  if (typeof first !== 'string') return { problems: [first] };
  try {
    const objects = readOutput(first);
    if (typeof second !== 'string') return { problems: [second] };
    const problems = first === second ? [] : unstableFields(objects, readOutput(second));
    return problems.length > 0 ? { problems } : { objects };
  } catch (thrown) {
    return { problems: problemsOf(thrown) };
  }
}
