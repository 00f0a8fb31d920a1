import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { makeTempFolder, removeFolder, run, runTool, startRegistry, toolPath } from '../test/e2e/support';
import { type Command, REPO_ROOT, writeSource } from './contender';
import { fleetFromTypeScript } from './contenders/fleet';
import { type Measurement, measure } from './measure';
import { createWorkload } from './workload';

const TARGET = 3;
const CLI = path.join(REPO_ROOT, 'bin/cdk8s-fleet.js');

/** Times a first push of every cluster to a loopback registry, beside a loop of `flux push artifact`. */
async function main(): Promise<void> {
  const size = (fallback: string) => ({ type: 'string', default: fallback }) as const;
  const { values } = parseArgs({ options: { clusters: size('100'), instances: size('1000'), runs: size('3') } });
  const workload = createWorkload(Number(values.instances), Number(values.clusters));
  const registry = await startRegistry();
  Object.assign(process.env, registry.env);
  const scratch = makeTempFolder('bench-push');
  const folder = path.join(scratch, 'project');
  const time = (commands: Command[]) => measure(folder, commands, { ...fleetFromTypeScript, keeps: ['dist'] });
  const times: Record<'first' | 'unchanged' | 'flux', Measurement[]> = { first: [], unchanged: [], flux: [] };
  try {
    fleetFromTypeScript.prepare(folder, workload);
    const source = fs.readFileSync(path.join(folder, 'clusters/index.ts'), 'utf8');
    writeSource(folder, '.gitignore', 'node_modules\n.fleet\n');
    const git = (...args: string[]) => run('git', args, { cwd: folder });
    await git('init', '--quiet', '--initial-branch=main');
    for (let round = 0; round < Number(values.runs); round++) {
      // New repositories each round, so that neither side finds its blobs there.
      const [ours, theirs] = [`${registry.host}/fleet-${round}`, `${registry.host}/flux-${round}`];
      const delivery = JSON.stringify({ engine: 'flux', insecure: true, source: { oci: { repository: ours } } });
      writeSource(folder, 'clusters/index.ts', source.replace('  templates:', `  delivery: ${delivery},\n$&`));
      await run(process.execPath, [CLI, 'synth'], { cwd: folder });
      await git('add', '--all');
      await git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', 'commit', '--quiet', '-m', 'Synth');

      const push = [{ program: process.execPath, args: [CLI, 'push'] }];
      times.first.push(await time(push));
      times.unchanged.push(await time(push));
      const flags = ['--source=bench', '--revision=bench', '--reproducible', '--insecure-registry'];
      const loop = workload.map(({ name }) => ({
        program: toolPath('flux'),
        args: ['push', 'artifact', `oci://${theirs}/${name}:latest`, `--path=dist/${name}`, ...flags],
      }));
      times.flux.push(await time(loop));

      const last = workload.at(-1)?.name;
      assert.deepEqual(await pull(`${ours}/${last}`, scratch), await pull(`${theirs}/${last}`, scratch));
    }
  } finally {
    await registry.stop();
    removeFolder(scratch);
  }

  const [first, unchanged, flux] = [median(times.first), median(times.unchanged), median(times.flux)];
  const rows = { push: first, 'push, nothing changed': unchanged, 'a loop of flux push artifact': flux };
  console.log(`${values.clusters} clusters, ${values.instances} instances, median of ${values.runs}`);
  for (const [name, { seconds, cpuSeconds, megabytes }] of Object.entries(rows)) {
    console.log(`${name}: ${seconds.toFixed(2)} s, ${cpuSeconds.toFixed(2)} s of CPU, ${megabytes.toFixed(0)} MB`);
  }
  const ratio = flux.seconds / first.seconds;
  console.log(
    `push is ${ratio.toFixed(1)} times as fast; the target is ${TARGET}: ${ratio >= TARGET ? 'met' : 'missed'}`,
  );
  if (ratio < TARGET) process.exitCode = 1;
}

async function pull(repository: string, scratch: string): Promise<Record<string, string>> {
  const folder = fs.mkdtempSync(path.join(scratch, 'pulled-'));
  await runTool('flux', ['pull', 'artifact', `oci://${repository}:latest`, '--output', folder, '--insecure-registry']);
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.yaml'));
  assert(names.length > 0, `${repository} is empty`);
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
}

function median(measurements: readonly Measurement[]): Measurement {
  return [...measurements].sort((a, b) => a.seconds - b.seconds)[Math.floor(measurements.length / 2)] as Measurement;
}

void main();
