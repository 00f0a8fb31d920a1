import { approvals, caFile, clusters, defineCommand, dryRun, optional, toggle, where } from '../../cli/command';
import { fail } from '../../core/errors';
import { count, quote } from '../../core/text';
import * as commands from './index';

const push = defineCommand({
  name: 'push',
  summary: 'publish dist/ to a registry, one OCI artifact for each cluster',
  description:
    'Skips unchanged clusters, and uploads everything before it moves a tag. Exits with 3 if the gate refuses, if this is not a clean commit of the default branch, if a newer commit is published, or if a cluster needs a signature that it would not get.',
  parameters: {
    clusters,
    where,
    ...approvals,
    force: toggle('--force', 'publish from any branch, with uncommitted changes, and over a newer commit'),
    sign: toggle('--sign', 'sign each artifact with cosign before any tag moves'),
    key: optional('--key <key>', "with --sign: cosign's key file or KMS address (default: keyless)"),
    caFile,
    concurrency: optional('--concurrency <number>', 'how many clusters to work on at once (default 8)'),
    dryRun: { ...dryRun, description: 'say what would be pushed, and upload nothing' },
  },
  examples: [
    { command: 'push', description: 'Publish every cluster that changed' },
    { command: 'push --sign --key cosign.key', description: 'Publish to clusters that verify signatures' },
    { command: 'push --where env=prod --dry-run', description: 'See what production would get' },
  ],
  run({ concurrency, ...input }) {
    if (concurrency !== undefined && !/^[1-9]\d*$/.test(concurrency)) {
      fail(`--concurrency was given ${quote(concurrency)}`, { hint: 'Give a whole number, 1 or more.' });
    }
    return commands.push({ ...input, concurrency: concurrency === undefined ? undefined : Number(concurrency) });
  },
  print(result, out): void {
    const changed = result.clusters.filter(({ status }) => status !== 'unchanged');
    for (const { status, repository, tag, digest } of changed) {
      out.line(status === 'created' ? ['green', '+'] : ['yellow', '~'], ` ${repository}:${tag} `, ['dim', digest]);
    }
    const outcome = `${changed.length} ${result.dryRun ? 'would be pushed' : 'pushed'}`;
    const { length } = result.clusters;
    out.line(`${count(length, 'cluster')}: ${outcome}, ${length - changed.length} unchanged.`);
  },
});

export const pushCommands = [push];
