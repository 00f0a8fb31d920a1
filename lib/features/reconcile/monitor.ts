import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { fail, messageOf } from '../../core/errors';
import { isFault, type Log, type Tally } from './log';
import type { Address } from './settings';

interface Subject {
  readonly log: Log;
  isStuck(): boolean;
  workerMemory(): number;
}

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

/** Serves health and Prometheus metrics. They hold the names of sources, and no ids, values or messages. */
export async function serveMonitor({ host, port }: Address, subject: Subject): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    const [status, text] = answer(request.url?.split('?')[0], subject);
    response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(`${text}\n`);
  });
  await once(server.listen(port, host), 'listening').catch((thrown) =>
    fail(`the health server cannot start: ${messageOf(thrown)}`, { hint: 'Give --listen another port or host.' }),
  );
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function answer(url: string | undefined, subject: Subject): [status: number, text: string] {
  if (url === '/metrics') return [200, metricsOf(subject)];
  // A restart cures no failing source and no remote that is down, so those do not count here.
  if (url === '/healthz') return subject.isStuck() ? [503, 'the loop is stuck'] : [200, 'ok'];
  if (url !== '/readyz') return [404, 'try /healthz, /readyz or /metrics'];
  const fetched = subject.log.tasks.get('fetch')?.last;
  return fetched && !isFault(fetched) ? [200, 'ok'] : [503, 'the branch is not fetched, or its fleet does not load'];
}

function metricsOf({ log, workerMemory }: Subject): string {
  const tasks = [...log.tasks];
  const byTask = (read: (tally: Tally) => number): Sample[] => tasks.map(([task, tally]) => [{ task }, read(tally)]);
  const runs = tasks.flatMap(([task, tally]) =>
    Object.entries(tally.runs).map(([state, value]): Sample => [{ task, state }, value]),
  );
  const memory: Sample[] = [
    [{ process: 'main' }, process.memoryUsage.rss()],
    [{ process: 'workers' }, workerMemory()],
  ];
  const metrics: [name: string, help: string, samples: readonly Sample[]][] = [
    ['passes_total', 'Passes that fetched the branch.', [[{}, log.counts.passes]]],
    ['commits_total', 'Commits that were pushed.', [[{}, log.counts.commits]]],
    ['lost_races_total', 'Pushes that came second.', [[{}, log.counts.races]]],
    ['task_runs_total', 'Runs of each task, by how they ended.', runs],
    ['task_seconds_total', 'Time spent in each task.', byTask(({ seconds }) => seconds)],
    ['task_failing', 'Whether the last run failed or was refused.', byTask(({ last }) => Number(isFault(last)))],
    ['task_problems', 'Errors and warnings of the last run.', byTask(({ last }) => last.problems.length)],
    ['task_success_timestamp_seconds', 'When it last succeeded.', byTask(({ succeededAt = 0 }) => succeededAt / 1000)],
    ['resident_memory_bytes', 'Resident memory.', memory],
  ];
  return metrics.flatMap(([name, help, samples]) => linesOf(`cdk8s_fleet_${name}`, help, samples)).join('\n');
}

function linesOf(name: string, help: string, samples: readonly Sample[]): string[] {
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}`,
    ...samples.map(([labels, value]) => {
      const pairs = Object.entries(labels).map(([key, text]) => `${key}=${quoted(text)}`);
      return `${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}`;
    }),
  ];
}
