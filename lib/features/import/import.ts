import * as path from 'node:path';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { changeSources, type Draft } from '../../fleet/change-sources';
import { entriesOf, failOnExisting, requireRoot } from '../../project/entries';
import { findProject } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import type { ResolvedFleet } from '../../resolve/model';
import type { ImportOptions, ImportResult } from './command-model';
import { fitExisting } from './fit-existing';
import { inferTemplate } from './infer';
import type { ImportedEntry } from './model';
import { type PlacedOriginal, placeOriginals, requireLegal } from './place';
import { disproofs, renderTemplate } from './prove';
import { cleanExports, readOriginals } from './read-originals';
import { templateSource } from './source';
import { writeEntries, writeNewClusters, writeRegistration, writeSchemas } from './write-sources';

/**
 * Turns overlays or manifests into instances of a new or an existing template, proves that they render the same
 * objects, and synthesizes. If any step fails, no file changes.
 */
export async function importManifests(options: ImportOptions): Promise<ImportResult> {
  const { template, cwd = process.cwd(), sourcesOnly } = options;
  requireLegal(template, 'template');
  const notes: Problem[] = [];
  let proven: readonly PlacedOriginal[] = [];

  const result = await changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    requireRoot(fleet);
    failOnErrors(fleet.problems);
    const existing = fleet.templates.get(template);
    const folder = path.resolve(options.callerFolder ?? cwd);
    const read = readOriginals(folder, options.paths, existing?.props.allowPlainSecrets ?? false);
    const originals = placeOriginals(cleanExports(read, notes), options, fleet, notes);
    const declared = entriesOf(fleet);
    for (const placed of originals.map(({ id }) => declared.get(id))) if (placed) failOnExisting(fleet, placed);

    writeNewClusters(draft, fleet, originals);
    if (!existing) writeRegistration(draft, findProject(cwd)?.entry as string, template);
    const entries = existing
      ? intoExisting(draft, fleet, template, originals, notes)
      : await intoNew(draft, fleet, template, originals);
    proven = originals;
    const patches = new Map(entries.map((entry) => [entry.name, entry.patches.length]));
    const imported = originals.map(({ id, name, path, objects }) => ({
      id,
      path,
      objects: objects.length,
      patches: patches.get(name) ?? 0,
    }));
    return { details: { template, imported }, isSourcesOnly: sourcesOnly };
  }).catch((thrown: unknown) => {
    throw FleetError.isFleetError(thrown) ? atOriginals(thrown, proven) : thrown;
  });
  return { ...result, problems: [...notes, ...result.problems] };
}

async function intoNew(
  draft: Draft,
  fleet: ResolvedFleet,
  template: string,
  originals: readonly PlacedOriginal[],
): Promise<readonly ImportedEntry[]> {
  const file = `apps/${template}/index.ts`;
  // A file beside the folder would be imported in its place.
  for (const taken of [file, `apps/${template}/index.js`, `apps/${template}.ts`, `apps/${template}.js`]) {
    if (draft.edits.read(taken) === null) continue;
    fail(`the file exists already, and the fleet has no template "${template}"`, {
      file: taken,
      hint: "Choose another name, or add that template to the fleet's `templates` to import into it.",
    });
  }
  const inference = inferTemplate(template, originals);
  writeEntries(draft, fleet, template, originals, inference.entries);
  let problems: Problem[] = [];
  for (const plain of [false, true]) {
    draft.edits.write(file, templateSource(template, inference, { plain }));
    await draft.reload();
    const edited = resolveProject(draft.edited(), draft);
    problems = disproofs(edited, template, originals, new Map());
    if (problems.length > 0) continue;
    writeSchemas(draft, edited, template);
    return inference.entries;
  }
  return failAsUnproven(
    problems,
    'Import the paths that differ into a template of their own, or include them with Manifests.',
  );
}

function intoExisting(
  draft: Draft,
  fleet: ResolvedFleet,
  template: string,
  originals: readonly PlacedOriginal[],
  notes: Problem[],
): readonly ImportedEntry[] {
  const earlier = renderTemplate(fleet, template, []);
  const entries = fitExisting(draft, template, originals, notes);
  writeEntries(draft, fleet, template, originals, entries);
  const problems = disproofs(resolveProject(draft.edited(), draft), template, originals, earlier);
  return problems.length === 0 ? entries : failAsUnproven(problems, 'Give --template a new name.');
}

function failAsUnproven(problems: readonly Problem[], hint: string): never {
  throw new FleetError([...problems, error('the import is not exact, so nothing was written', { hint })]);
}

/** A check's problems point at data files that were never saved. What the user can fix is the original. */
function atOriginals(thrown: FleetError, originals: readonly PlacedOriginal[]): FleetError {
  const paths = new Map<string | undefined, string>(originals.map(({ id, path }) => [id, path]));
  if (!thrown.problems.some(({ instance, severity }) => severity === 'error' && paths.has(instance))) return thrown;
  const problems = thrown.problems.map((problem) => {
    const { line: _line, ...rest } = problem;
    return paths.has(problem.instance) ? { ...rest, file: paths.get(problem.instance) } : problem;
  });
  const hint =
    'Fix the originals. Or give --sources-only, fix the template that it writes, and run "cdk8s-fleet synth".';
  const summary = error("the import is exact, but the fleet's checks refuse the originals, so nothing was written", {
    hint,
  });
  return new FleetError([...problems, summary], { refused: thrown.refused, cause: thrown });
}
