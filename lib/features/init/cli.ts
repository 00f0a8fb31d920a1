import { defineCommand, dryRun, optional } from '../../cli/command';
import { count } from '../../core/text';
import { DEFAULT_ENGINE, ENGINE_NAMES } from '../../delivery';
import * as commands from './index';
import type { InitOptions } from './init';

const init = defineCommand({
  name: 'init',
  summary: 'write a small working project, with tests and workflows',
  description:
    'Adds what is missing to a package.json and a .gitignore. If any other of its files exists, nothing is written.',
  parameters: {
    dir: optional('[dir]', "the project's folder (default: the current one)"),
    name: optional('--name <name>', "the fleet's name (default: the folder's)"),
    engine: optional('--engine <engine>', [`${DEFAULT_ENGINE} (the default)`, ...ENGINE_NAMES.slice(1)].join(' or ')),
    source: optional('--source <source>', 'an oci:// address or a git URL, or just oci or git (the default)'),
    ci: optional('--ci <system>', 'github (the default) or gitlab'),
    dryRun,
  },
  examples: [
    { command: 'init acme --source oci://registry.example.com/acme/fleet', description: 'Flux, from a registry' },
    { command: 'init --engine argo --source https://git.example.com/acme/fleet', description: 'Argo CD, from git' },
  ],
  run: (input) => commands.init(input as InitOptions),
  print({ dir, source, added, changed, dryRun: isDryRun }, out): void {
    for (const file of added) out.line(['green', '+ '], file);
    for (const file of changed) out.line(['yellow', '~ '], file);
    out.line(`${count(added.length + changed.length, 'file')} ${isDryRun ? 'would be written' : 'written'}.`);
    if (isDryRun) return;
    out.line('');
    out.line(dir === '.' ? 'Next:' : `Next, in ${dir}:`);
    out.line('  npm install');
    out.line('  npm test');
    out.line('  npx cdk8s-fleet add staging/web/shop --set message=Welcome');
    out.line('Commit everything, with dist/ and package-lock.json, and push it to main.');
    if ('oci' in source) out.line('Publishing needs the CI secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.');
    out.line('"npx cdk8s-fleet bootstrap staging" then prints what makes that cluster sync.');
  },
});

export const initCommands = [init];
