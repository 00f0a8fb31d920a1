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
import { checkFleet } from '../../resolve/definitions';
import { readRollouts } from '../../resolve/rollout/read-rollout';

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

export async function schemas({ cwd, dryRun = false }: SchemasOptions = {}): Promise<SchemasResult> {
  const { fleet, root } = await loadProject(cwd);
  // The data files are not read: someone whose file is wrong needs the schemas most.
  const problems = new Problems(root);
  // The fleet's other settings have no effect on the schemas, so their problems do not stop the command.
  checkFleet({ name: 'fleet', templates: fleet.templates, waves: fleet.waves, locate: fleet.locate }, problems);
  const releases = releasesOf({ fleet, root });
  const sources = { folder: root, hasRoot: fleet.root !== undefined, overlay: new Map(), releases };
  const rollouts = [...readRollouts(fleet, sources, problems).values()].filter((rollout) => rollout !== undefined);
  const byName = editorSchemas(rollouts);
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
