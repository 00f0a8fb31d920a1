import * as path from 'node:path';
import { clusters, defineCommand, dryRun, optional, optionalPath, toggle, where } from '../../cli/command';
import { count } from '../../core/text';
import * as commands from './index';

const report = defineCommand({
  name: 'report',
  summary: 'write one HTML page of the fleet',
  description: 'The page works offline, and holds no secret. It exits with 0 whatever the plan or the clusters say.',
  parameters: {
    out: optional('--out <file>', "where to write it, in place of fleet-report.html in the project's folder"),
    clusters,
    where,
    plan: toggle('--plan', 'add what a synth would change'),
    base: optional('--base <ref>', 'add the plan against dist/ as it is in this git commit'),
    status: toggle('--status', 'ask each cluster how it is doing, and add the answers'),
    caFile: optionalPath('--ca-file <path>', "for --status, a PEM file with the registry's private CA"),
    dryRun,
  },
  examples: [
    { command: 'report', description: 'Write fleet-report.html' },
    { command: 'report --base origin/main --out review.html', description: 'Show a pull request with its plan' },
  ],
  run: ({ out, ...input }) => commands.report({ ...input, out: out && path.resolve(input.callerFolder ?? '.', out) }),
  print(result, out, input): void {
    const contents = `${count(result.instances, 'instance')} on ${count(result.clusters, 'cluster')}`;
    const size = count(Math.ceil(result.bytes / 1000), 'kB', 'kB');
    out.line(result.dryRun ? 'Would write ' : 'Wrote ', ['bold', input.out ?? result.file], `: ${contents}, ${size}.`);
  },
});

export const reportCommands = [report];
