import * as fs from 'node:fs';
import * as path from 'node:path';
import { failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { quote } from '../../core/text';
import { DEFAULT_ENGINE, ENGINE_NAMES } from '../../delivery';
import type { DeliverySource } from '../../delivery/settings';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import type { InitOptions, InitResult } from './init';

export type Settings = Pick<InitResult, 'name' | 'engine' | 'source'>;

/** Fills in the defaults. The address itself is checked later, by the first synth. */
export function readSettings(options: InitOptions, root: string, problems: Problem[]): Settings {
  const fromFolder = toNamePart(path.basename(root)).slice(0, 40).replace(/-$/, '') || 'fleet';
  const { name = fromFolder, engine = DEFAULT_ENGINE, source: given = 'git' } = options;
  if (!isDnsLabel(name)) {
    problems.push(error(`${quote(name)} cannot be a fleet's name`, { field: '--name', hint: DNS_LABEL_RULE }));
  }
  if (!ENGINE_NAMES.includes(engine)) {
    problems.push(
      error(`${quote(engine)} is not an engine`, { field: '--engine', hint: `Give ${ENGINE_NAMES.join(' or ')}.` }),
    );
  }
  const placeholder = new Map([
    ['git', `https://git.example.com/${name}/fleet`],
    ['oci', `oci://registry.example.com/${name}/fleet`],
  ]).get(given);
  const address = placeholder ?? given;
  if (!/^(?:oci|https?|ssh):\/\//.test(address)) {
    // It may hold a password, so it is not quoted.
    const hint = 'Give oci://host/path, https://host/path, ssh://git@host/path, or just oci or git.';
    problems.push(error('this is not a source', { field: '--source', hint }));
  }
  failOnErrors(problems);

  if (placeholder !== undefined) {
    const hint = `Put yours there${given === 'oci' ? ' and in .github/workflows/' : ''}, and run "npm run synth".`;
    problems.push(warning("the source's address is a placeholder", { file: 'clusters/index.ts', hint }));
  }
  const prefix = pathInRepository(root);
  if (prefix !== '') {
    const hint = `Move them there and make them run in ${prefix}. If this is to be a repository of its own, run "git init" in it${
      address.startsWith('oci://') ? '' : " and remove the source's path from clusters/index.ts"
    }.`;
    const message = 'the project is inside a git repository, and GitHub reads workflows only at its top';
    problems.push(warning(message, { file: '.github/workflows', hint }));
  }
  return { name, engine, source: toSource(address, prefix) };
}

function toSource(address: string, prefix: string): DeliverySource {
  if (address.startsWith('oci://')) return { oci: { repository: address.replace(/^oci:\/\/|\/$/g, '') } };
  return { git: { url: address, ...(prefix !== '' && { path: `${prefix}/dist` }) } };
}

/** The path from the top of the enclosing repository to a folder that may not exist yet. Empty if there is none. */
function pathInRepository(root: string): string {
  for (let top = root; top !== path.dirname(top); top = path.dirname(top)) {
    if (fs.existsSync(path.join(top, '.git'))) return path.relative(top, root).replaceAll(path.sep, '/');
  }
  return '';
}
