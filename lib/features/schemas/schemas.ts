import type { Fleet } from '../../config/fleet';
import type { AnyTemplate } from '../../config/template';
import { failOnErrors } from '../../core/errors';
import { Problems } from '../../core/field';
import type { Problem } from '../../core/problem';
import { normalizeText } from '../../output/compare';
import { withLock } from '../../output/lock';
import { editorSchemas } from '../../project/editor-schemas';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import { releasesOf } from '../../project/resolve-project';
import { SourceEdits, saveSources } from '../../project/source-edits';
import { checkFleet, validTemplates } from '../../resolve/definitions';
import type { LoadedRelease } from '../../resolve/releases';
import { readRollout } from '../../resolve/rollout/read-rollout';
import { readWaves } from '../../resolve/rollout/waves';

export interface SchemasOptions extends CommandOptions {
  /** Says what would change, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface SchemasResult {
  /** The files that were missing or out of date, relative to the project. */
  readonly changed: readonly string[];
  readonly dryRun: boolean;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

/** Writes JSON Schemas to `schemas/`, with which an editor completes and checks the data files. */
export async function schemas({ cwd, dryRun = false }: SchemasOptions = {}): Promise<SchemasResult> {
  const { fleet, root } = await loadProject(cwd);
  // The data files are not read: someone whose file is wrong needs the schemas most.
  const problems = new Problems(root);
  checkTemplatesAndWaves(fleet, problems);
  const templates = [...validTemplates(fleet, problems).values()].filter((template) => template !== undefined);
  const fleetWaves = readWaves(fleet.waves);
  const releases = releasesOf({ fleet, root });
  const sources = { folder: root, hasRoot: fleet.root !== undefined, overlay: new Map(), releases, fleetWaves };
  const pinnedOf = (template: AnyTemplate): Iterable<[string, LoadedRelease]> =>
    readRollout(template, sources, problems)?.pinned ?? [];
  const byName = editorSchemas(templates, pinnedOf);
  failOnErrors(problems.list);

  function work(): SchemasResult {
    const edits = new SourceEdits(root);
    for (const [name, schema] of byName) {
      const file = `schemas/${name}`;
      const text = `${JSON.stringify(schema, undefined, 2)}\n`;
      if (normalizeText(edits.read(file) ?? '') !== text) edits.write(file, text);
    }
    const { changes } = edits;
    if (!dryRun) saveSources(root, changes, () => {});
    return { changed: changes.map(({ file }) => file).sort(), dryRun, problems: problems.list };
  }
  return dryRun ? work() : withLock(root, work);
}

/** The fleet's other settings have no effect on the schemas, so their problems do not stop the command. */
function checkTemplatesAndWaves({ templates, waves, locate }: Fleet, problems: Problems): void {
  checkFleet({ name: 'fleet', templates, waves, locate }, problems);
}
