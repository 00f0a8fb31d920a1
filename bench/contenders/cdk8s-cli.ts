// Both apps under `cdk8s synth`, which starts each with `npx ts-node`, as `cdk8s init` and `cdk8s-fleet init` set it up.
import fs from 'node:fs';
import path from 'node:path';
import { type Command, type Contender, REPO_ROOT, readSource, writeSource } from '../contender';
import { fleetFromCsv } from './fleet';
import { stockCdk8s } from './node-programs';
import { linkPackages } from './project';

export const fleetUnderCdk8s: Contender = {
  name: 'cdk8s synth',
  processes: 1,
  prepare(folder, workload) {
    fleetFromCsv.prepare(folder, workload);
    for (const file of ['cdk8s.yaml', 'clusters/synth.ts']) writeSource(folder, file, starterFile(file));
    return cdk8sSynth(folder);
  },
};

export const stockUnderCdk8s: Contender = {
  ...stockCdk8s,
  name: 'stock cdk8s under cdk8s synth',
  prepare(folder, workload) {
    writeSource(folder, 'package.json', '{ "private": true }\n');
    writeSource(folder, 'clusters.json', JSON.stringify(workload));
    writeSource(folder, 'cdk8s.yaml', 'language: typescript\napp: npx ts-node rivals/stock-cdk8s.ts\n');
    for (const source of ['rivals', 'workload.ts']) {
      fs.cpSync(path.join(__dirname, '..', source), path.join(folder, source), { recursive: true });
    }
    fs.mkdirSync(path.join(folder, 'node_modules'));
    linkPackages(folder, ['cdk8s', 'constructs', 'cdk8s-plus-28']);
    return cdk8sSynth(folder);
  },
};

/** Gives both the same compiler and the same settings for it. */
function cdk8sSynth(folder: string): Command[] {
  writeSource(folder, 'tsconfig.json', starterFile('_tsconfig.json'));
  linkPackages(folder, ['.bin', '@types', 'ts-node', 'typescript']);
  const cli = path.join(REPO_ROOT, 'node_modules/cdk8s-cli/bin/cdk8s');
  return [
    { program: process.execPath, args: [cli, 'synth', '--no-check-upgrade'], env: { npm_config_offline: 'true' } },
  ];
}

function starterFile(file: string): string {
  return readSource(REPO_ROOT, `starter/${file}`);
}
