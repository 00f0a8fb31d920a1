import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Fleet } from '../../config/fleet';
import type { AnyTemplate } from '../../config/template';
import { displaySource } from '../../core/call-site';
import { fail, problemsOf } from '../../core/errors';
import type { Field, Problems } from '../../core/field';
import { warning } from '../../core/problem';
import { nodeOf } from '../../core/schema-node';
import { listSome, suggest } from '../../core/text';
import { validTemplates } from '../definitions';
import { type Overlay, readDataFile } from '../files/data-folder';
import type { LoadedRelease, Releases } from '../releases';
import { releasesFolderOf, rolloutFileOf } from '../releases/names';
import type { ResolvedWave, Rollout, RolloutState, Templates } from './model';
import { parseRollout } from './rollout-file';
import { readWaves } from './waves';

interface Sources {
  /** The fleet's `root`, or else the project's folder. */
  readonly folder: string;
  readonly hasRoot: boolean;
  readonly overlay: Overlay;
  readonly releases: Releases;
}

/** Used where no waves are defined. */
const ONLY_WAVE = readWaves([{ name: 'all' }])[0] as ResolvedWave;

/** With an error a template gets no rollout, so that no instance renders from the wrong code. */
export function readRollouts(fleet: Fleet, sources: Sources, problems: Problems): Templates {
  const rollouts = new Map<string, Rollout | undefined>();
  for (const [name, template] of validTemplates(fleet, problems)) {
    try {
      rollouts.set(name, template && readRollout(template, fleet, sources, problems));
    } catch (thrown) {
      problems.list.push(...problemsOf(thrown));
      rollouts.set(name, undefined);
    }
  }
  return rollouts;
}

/** Puts every instance on its template's working copy, whatever its waves and releases. */
export function unstagedRollouts(fleet: Fleet, problems: Problems): Templates {
  const unstaged = { waves: [ONLY_WAVE], hasWaves: false, state: undefined, available: [], pinned: new Map() };
  return new Map(
    [...validTemplates(fleet, problems)].map(([name, template]) => [
      name,
      template && { ...unstaged, template, schemas: [nodeOf(template.values)] },
    ]),
  );
}

function readRollout(template: AnyTemplate, fleet: Fleet, sources: Sources, problems: Problems): Rollout | undefined {
  const defined = readWaves(template.props.waves ?? fleet.waves);
  const waves = defined.length > 0 ? defined : [ONLY_WAVE];
  const available = sources.releases.list(template.name);
  const file = readRolloutFile(template.name, available, sources);
  const pinned = new Map<string, LoadedRelease>();
  if (file !== undefined) {
    const field = problems.about(file);
    checkPins(file.state, { template, waves, available }, field);
    if (!field.isValid) return undefined;
    for (const { release } of [...Object.values(file.state.waves), ...Object.values(file.state.holds)]) {
      if (!pinned.has(release)) pinned.set(release, sources.releases.load(template.name, release, problems.list));
    }
  } else if (defined.some(({ followsHead }) => !followsHead)) {
    const message = `the template "${template.name}" has no release, so its waves cannot stage a change yet`;
    const hint = `Run "cdk8s-fleet release ${template.name}", or give the template \`waves: []\`.`;
    problems.list.push(warning(message, { ...displaySource(problems.root, template.locate()), hint }));
  }
  const versions = [template, ...[...pinned.values()].map((release) => release.template)];
  const schemas = versions.map(({ values }) => nodeOf(values));
  return { template, waves, hasWaves: defined.length > 0, state: file?.state, available, pinned, schemas };
}

function readRolloutFile(
  template: string,
  available: readonly string[],
  { folder, hasRoot, overlay }: Sources,
): ReturnType<typeof parseRollout> | undefined {
  const file = rolloutFileOf(template);
  const exists = overlay.has(file) ? overlay.get(file) !== null : fs.existsSync(path.join(folder, file));
  // Ignoring either problem would put every instance on the working copy.
  if (exists && !hasRoot) {
    fail("releases need the fleet's root", { file, hint: "Give defineFleet a root: path.join(__dirname, '..')." });
  }
  if (!exists && available.length > 0) {
    const hint = `Restore it from git. To stop staging this template, delete ${releasesFolderOf(template)}/ too.`;
    fail('the template has releases, and this file is missing', { file, hint });
  }
  return exists ? parseRollout(readDataFile(folder, file, overlay), file) : undefined;
}

function checkPins(
  state: RolloutState,
  { template, waves, available }: Pick<Rollout, 'template' | 'waves' | 'available'>,
  field: Field,
): void {
  const names = waves.map(({ name }) => name);
  for (const name of Object.keys(state.waves)) {
    if (names.includes(name)) continue;
    field
      .atPath(['waves', name])
      .error(`there is no wave "${name}"`, `Rename or remove its pin. ${suggest(name, names)}`);
  }
  const releases = available.length === 0 ? 'There is none.' : `There are: ${listSome(available)}.`;
  for (const { name, followsHead } of waves) {
    if (followsHead || Object.hasOwn(state.waves, name)) continue;
    const hint = `Add "${name}: v<N>" under waves, with the release that its instances run now. ${releases}`;
    field.at('waves').error(`the wave "${name}" is pinned to no release`, hint);
  }
  for (const section of ['waves', 'holds'] as const) {
    for (const [key, pin] of Object.entries(state[section])) {
      for (const part of ['release', 'previous'] as const) {
        const release = pin[part];
        if (release === undefined || available.includes(release)) continue;
        const message = `the release ${release} is missing from ${releasesFolderOf(template.name)}/`;
        const otherwise = part === 'release' ? 'pin another' : 'remove this key';
        field.atPath([section, key, part]).error(message, `Restore it from git, or ${otherwise}. ${releases}`);
      }
    }
  }
  for (const id of Object.keys(state.holds)) {
    const parts = id.split('/');
    if (parts.length === 3 && parts[1] === template.name) continue;
    field.at('holds').at(id).error('this is not an id of this template', `Write <cluster>/${template.name}/<name>.`);
  }
}
