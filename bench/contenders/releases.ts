import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { type Contender, writeSource } from '../contender';
import { removeField } from '../equivalence';
import { createWorkload, type Workload } from '../workload';
import { fleetFromCsv } from './fleet';
import { editSource, fleetCommand, runUntimed, TEMPLATE } from './project';

const WAVES = [{ name: 'first', percent: 33 }, { name: 'second', percent: 66 }, { name: 'third' }];

export const fleetOnOneRelease = fleetOnReleases('one release', ['v1', 'v1', 'v1']);
export const fleetOnThreeReleases = fleetOnReleases('three releases', ['v3', 'v2', 'v1']);

/** The synth of CSV lists, with three waves that are pinned to these releases. */
function fleetOnReleases(name: string, pins: readonly [string, string, string]): Contender {
  return {
    name,
    processes: 1,
    prepare(folder, workload) {
      prepareWaves(folder, workload);
      fs.cpSync(releasedApps(path.join(folder, '../released')), path.join(folder, 'apps'), { recursive: true });
      const lines = WAVES.map((wave, index) => `  ${wave.name}: ${pins[index]}\n`);
      writeSource(folder, 'apps/worker/rollout.yaml', `version: 1\nwaves:\n${lines.join('')}`);
      return [fleetCommand('synth')];
    },
    tolerate(object) {
      removeField(object, ['metadata', 'annotations', 'cdk8s-fleet/release']);
      removeField(object, ['metadata', 'annotations'], {});
    },
    verify(folder, workload) {
      const files = workload.flatMap((cluster) =>
        cluster.workers.map((it) => `dist/${cluster.name}/worker/${it.name}.yaml`),
      );
      const used = files.map((file) => /^# release: (.*)/m.exec(fs.readFileSync(path.join(folder, file), 'utf8'))?.[1]);
      assert.deepEqual(new Set(used), new Set(pins));
    },
  };
}

function prepareWaves(folder: string, workload: Workload): void {
  fleetFromCsv.prepare(folder, workload);
  editSource(folder, 'clusters/index.ts', '  templates:', `  waves: ${JSON.stringify(WAVES)},\n$&`);
}

/** An apps/ with three releases. They are made once, in a tiny fleet, because each `release` is a synth too. */
function releasedApps(folder: string): string {
  if (!fs.existsSync(folder)) {
    prepareWaves(folder, createWorkload(1, 1));
    for (const release of ['v1', 'v2', 'v3']) {
      // Other code that gives the same objects.
      editSource(folder, TEMPLATE, 'export default', `export const ${release} = true;\n$&`);
      runUntimed(folder, fleetCommand('release', 'worker'));
    }
  }
  return path.join(folder, 'apps');
}
