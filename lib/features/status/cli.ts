import { caFile, clusters, defineCommand, EXIT, optional, toggle, where } from '../../cli/command';
import { type Printer, printTable, type Span, type Style } from '../../cli/printer';
import { append, compareText, groupBy } from '../../core/data';
import { formatDuration } from '../../core/duration';
import { count, listSome } from '../../core/text';
import { type LiveState, shortRevision } from '../../delivery/status';
import type { ClusterStatus, InstanceStatus } from './index';
import * as commands from './index';

const SHOWN = 10;
const MESSAGE_LIMIT = 500;
const STYLES: Readonly<Record<LiveState, Style>> = {
  healthy: 'green',
  progressing: 'yellow',
  behind: 'yellow',
  unhealthy: 'red',
  failed: 'red',
  unknown: 'red',
};

const status = defineCommand({
  name: 'status',
  summary: 'say whether each cluster runs dist/, and is healthy',
  description: 'Asks each cluster through kubectl. Exits with 2 unless all are healthy. --json lists every instance.',
  parameters: {
    clusters,
    where,
    wait: toggle('--wait', 'ask again until all are healthy, and say how long that took'),
    timeout: optional('--timeout <duration>', 'how long to wait for each answer (30s), or with --wait in all (10m)'),
    record: toggle('--record', 'add the answers to the record that "history --applied" reads, and push that'),
    caFile,
  },
  examples: [
    { command: 'status --where env=prod', description: 'How production is doing' },
    { command: 'status --wait --timeout 15m', description: 'Follow a change until every cluster has it' },
  ],
  run: commands.status,
  print(result, out): void {
    printTable(out, ['CLUSTER', 'STATE', 'WANTED', 'APPLIED', 'HEALTHY', 'RELEASES'], result.clusters.map(clusterRow));
    printWaveStatus(result.clusters, out);
    for (const cluster of result.clusters) if (cluster.state !== 'healthy') printDetails(cluster, out);

    const tally = groupBy(result.clusters, ({ state }) => state).map((same) => `${same.length} ${same[0]?.state}`);
    const took = formatDuration((result.waitedSeconds ?? 0) * 1000);
    const waited = result.healthy ? ` That took ${took}.` : ` Gave up after ${took}.`;
    out.line();
    const summary = `${count(result.clusters.length, 'cluster')}: ${tally.join(', ')}.`;
    out.line(summary, result.waitedSeconds === undefined ? '' : waited);
    if (result.recorded) out.line(`Recorded as ${shortRevision(result.recorded)}.`);
  },
  exitCode: (result) => (result.healthy ? EXIT.done : EXIT.differences),
});

function clusterRow({ name, state, wanted = '-', applied = '-', instances }: ClusterStatus): Span[] {
  const releases = new Set(instances.flatMap(({ id, release }) => (release ? [`${id.split('/')[1]}@${release}`] : [])));
  const revisions = [wanted, applied].map(shortRevision);
  return [name, [STYLES[state], state], ...revisions, healthyShare(instances), [...releases].join(' ')];
}

function healthyShare(instances: readonly InstanceStatus[]): string {
  return `${instances.filter(({ state }) => state === 'healthy').length}/${instances.length}`;
}

function printDetails({ name, state, reason, current, syncs, errors, instances }: ClusterStatus, out: Printer): void {
  out.line();
  out.line(['bold', name], ` ${state === 'failed' && !current ? 'is behind' : `is ${state}`}: ${reason}`);
  const byMessage = new Map<string, string[]>();
  for (const { message, instance, object, sync } of errors) append(byMessage, message, instance ?? object ?? sync);
  const lines = [
    ...[...byMessage].map(([message, subjects]) => `${listSome([...new Set(subjects)], 5)}: ${oneLine(message)}`),
    ...syncs.filter((sync) => sync.state !== 'healthy').map((sync) => `${sync.name}: ${sync.reason}`),
    // Leave out the instances that only repeat their sync object's reason.
    ...instances
      .filter((instance) => instance.state !== 'healthy' && !syncs.some((sync) => sync.reason === instance.reason))
      .filter((instance) => instance.state !== 'failed')
      .map((instance) => `${instance.id}: ${instance.reason}`),
  ].filter((line) => !line.endsWith(`${reason}`));
  for (const line of lines.slice(0, SHOWN)) out.line(`  ${line}`);
  if (lines.length > SHOWN) out.line(['dim', `  and ${lines.length - SHOWN} more, which --json lists`]);
}

function oneLine(message: string): string {
  const text = message.replace(/\s+/g, ' ').trim();
  // Keep the end, which holds the cause.
  return text.length > MESSAGE_LIMIT ? `${text.slice(0, 150)} … ${text.slice(150 - MESSAGE_LIMIT)}` : text;
}

/** The instances of released templates, by wave and by the release that they should be on. */
function printWaveStatus(clusters: readonly ClusterStatus[], out: Printer): void {
  const groups = new Map<string, InstanceStatus[]>();
  for (const instance of clusters.flatMap(({ instances }) => instances)) {
    const { id, wave, held = false, wantedRelease } = instance;
    if (wantedRelease !== undefined) append(groups, `${id.split('/')[1]} ${wave} ${held} ${wantedRelease}`, instance);
  }
  if (groups.size === 0) return;
  const rows = [...groups]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]): Span[] => {
      const { id, wave = '', held, wantedRelease } = same[0] as InstanceStatus;
      const live = [...new Set(same.map(({ release = '-' }) => release))].join(' ');
      return [id.split('/')[1] as string, wave, `${wantedRelease}${held ? ' (held)' : ''}`, live, healthyShare(same)];
    });
  out.line();
  printTable(out, ['TEMPLATE', 'WAVE', 'RELEASE', 'LIVE', 'HEALTHY'], rows);
}

export const statusCommands = [status];
