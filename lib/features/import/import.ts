import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { changeSources } from '../../fleet/change-sources';
import { entriesOf, failOnExisting, requireRoot } from '../../project/entries';
import { findProject } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { chartTemplate } from './chart-template';
import { findEntries } from './find-values/find-entries';
import type { ImportedEntry, ImportOptions, ImportResult, ImportRun, PlacedOriginal } from './model';
import { objectTemplate } from './object-template';
import { placeOriginals, requireValidName } from './place-originals';
import { findMismatches, renderTemplate } from './prove';
import { readOriginals } from './read/read-originals';
import { TemplateFiles } from './template-files';
import { writeEntries, writeNewClusters, writeRegistration, writeSchemas } from './write-sources';

/**
 * Turns what `read/` gets from overlays, manifests, charts or ApplicationSets (the originals) into instances of a template.
 *
 * For a new template, `infer/` works out what the originals share, and `codegen/` writes that as TypeScript. For an
 * existing template, `find-values/` searches for the values that give each original. Either way, each original becomes
 * an entry with values and patches, and the edited project is rendered to prove that it gives the same objects.
 */
export async function importManifests(options: ImportOptions): Promise<ImportResult> {
  const { template, cwd = process.cwd(), sourcesOnly } = options;
  requireValidName(template, 'template');
  const warnings: Problem[] = [];
  let proven: readonly PlacedOriginal[] = [];
  const files = new TemplateFiles(template);

  const result = await changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    requireRoot(fleet);
    failOnErrors(fleet.problems);
    const existing = fleet.templates.get(template);

    // Read the originals, and give each a name, a namespace and a cluster.
    const originals = placeOriginals(readOriginals(options, fleet, warnings), options, fleet, warnings);
    const declared = entriesOf(fleet);
    for (const placed of originals.map(({ id }) => declared.get(id))) if (placed) failOnExisting(fleet, placed);

    // Write the sources into the draft, and prove them. `changeSources` then synthesizes and saves.
    const run: ImportRun = { draft, fleet, template, originals, warnings };
    writeNewClusters(run);
    if (!existing) writeRegistration(run, findProject(cwd)?.entry as string);
    const entries = existing ? importIntoExistingTemplate(run) : await importIntoNewTemplate(run, files, options);
    proven = originals;
    if (!options.dryRun) files.save(draft.project.root);

    const patches = new Map(entries.map((entry) => [entry.name, entry.patches.length]));
    const imported = originals.map(({ id, name, path, objects }) => ({
      id,
      path,
      objects: objects.length,
      patches: patches.get(name) ?? 0,
    }));
    return { details: { template, imported }, isSourcesOnly: sourcesOnly };
  })
    .catch((thrown: unknown) => {
      files.undo();
      throw FleetError.isFleetError(thrown) ? pointAtOriginals(thrown, proven) : thrown;
    })
    .finally(() => files.close());
  const copied = files.names.map((file) => ({ file, action: 'created' as const }));
  return { ...result, files: [...result.files, ...copied], problems: [...warnings, ...result.problems] };
}

async function importIntoNewTemplate(
  run: ImportRun,
  files: TemplateFiles,
  { allowPlainSecrets }: ImportOptions,
): Promise<readonly ImportedEntry[]> {
  const { draft, template, originals } = run;
  const file = `apps/${template}/index.ts`;
  // A file beside the folder would be imported in its place.
  for (const taken of [file, `apps/${template}/index.js`, `apps/${template}.ts`, `apps/${template}.js`]) {
    if (draft.edits.read(taken) === null) continue;
    fail(`the file exists already, and the fleet has no template "${template}"`, {
      file: taken,
      hint: "Choose another name, or add that template to the fleet's `templates` to import into it.",
    });
  }
  const made = (originals.some(({ release }) => release) ? chartTemplate : objectTemplate)(template, originals);
  const folder = files.stage(draft.project.root, made.files);
  writeEntries(run, made.entries);
  let problems: Problem[] = [];
  for (const source of made.sources) {
    draft.edits.write(file, source({ allowPlainSecrets, folder }));
    await draft.reload();
    const edited = resolveProject(draft.edited(), draft);
    problems = findMismatches(run, edited, new Map());
    if (problems.length > 0) continue;
    if (folder !== undefined) draft.edits.write(file, source({ allowPlainSecrets }));
    writeSchemas(run, edited);
    return made.entries;
  }
  return failAsUnproven(problems, made.hint);
}

function importIntoExistingTemplate(run: ImportRun): readonly ImportedEntry[] {
  const earlier = renderTemplate(run.fleet, run.template, []);
  const entries = findEntries(run);
  writeEntries(run, entries);
  const problems = findMismatches(run, resolveProject(run.draft.edited(), run.draft), earlier);
  return problems.length === 0 ? entries : failAsUnproven(problems, 'Give --template a new name.');
}

function failAsUnproven(problems: readonly Problem[], hint: string): never {
  throw new FleetError([...problems, error('the import is not exact, so nothing was written', { hint })]);
}

/** A check's problems point at data files that were never saved. This points them at the originals instead. */
function pointAtOriginals(thrown: FleetError, originals: readonly PlacedOriginal[]): FleetError {
  const paths = new Map<string | undefined, string>(originals.map(({ id, path }) => [id, path]));
  if (!thrown.problems.some(({ instance, severity }) => severity === 'error' && paths.has(instance))) return thrown;
  const problems = thrown.problems.map((problem) => {
    const { line: _line, ...rest } = problem;
    return paths.has(problem.instance) ? { ...rest, file: paths.get(problem.instance) } : problem;
  });
  const hint =
    'Fix the originals. Or give --sources-only, fix the template that it writes, and run "cdk8s-fleet synth".';
  const message = "the import is exact, but the fleet's checks refuse the originals, so nothing was written";
  return new FleetError([...problems, error(message, { hint })], { refused: thrown.refused, cause: thrown });
}
