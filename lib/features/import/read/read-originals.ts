import * as fs from 'node:fs';
import * as path from 'node:path';
import { plainSecretProblems, problemOf } from '../../../check/check-objects';
import { displayPath } from '../../../core/call-site';
import { groupBy, isMap, valueAt } from '../../../core/data';
import { FleetError, fail, failOnErrors, problemsOf } from '../../../core/errors';
import { error, type Problem, warning } from '../../../core/problem';
import { listSome, quote } from '../../../core/text';
import { buildKustomizations } from '../../../exec/kustomize';
import {
  kustomizationAt,
  type ManifestInFile,
  readKustomizeOutput,
  readManifestFile,
  readYamlDocuments,
  readYamlFile,
} from '../../../formats/manifest-reader';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../../kubernetes/names';
import { groupKindOf } from '../../../kubernetes/objects';
import { readPaths } from '../../../project/read-paths';
import type { ResolvedFleet } from '../../../resolve/model';
import { isAllowedInClear, isEncrypted } from '../../../secrets/objects';
import type { ImportOptions, Input, Original } from '../model';
import { applicationsIn } from './application-set';
import { ciphertextProblem } from './ciphertext';
import { cleanExports } from './exports';
import { releaseOfValuesFile, renderReleases } from './releases';
import { substitute } from './variables';

const ARGO_KINDS = /^Application(?:Set)?\.argoproj\.io$/;
const SECRET_HINT =
  'Encrypt it with SOPS, or take it out of these manifests and make it elsewhere. If it holds nothing secret, a new template takes it with --allow-plain-secret <name>.';

/** Builds, renders or reads each path, and names its instance. It reports the problems of all paths together. */
export function readOriginals(options: ImportOptions, fleet: ResolvedFleet, warnings: Problem[]): Original[] {
  const folder = path.resolve(options.callerFolder ?? options.cwd ?? '.');
  const inputs = inputsOf(folder, options, fleet, warnings);
  const overlays = inputs.flatMap(({ targets }) => targets).filter(kustomizationAt);
  const built = buildKustomizations(new Map(overlays.map((one) => [one, displayPath(folder, one) || '.'])));
  const rendered = renderReleases(inputs, fleet, warnings);
  const problems: Problem[] = [];

  function manifestsAt(target: string, file: string): ManifestInFile[] {
    const output = built.get(target);
    if (output === undefined) return readPaths(folder, [target], problems);
    if (typeof output !== 'string') throw new FleetError([output]);
    const manifests = readKustomizeOutput(Buffer.from(output), `${file}/<kustomize output>`);
    if (manifests.length === 0) fail('the kustomization builds no object', { file, hint: 'Leave this path out.' });
    return manifests;
  }

  function attempt<T>(read: () => T[]): T[] {
    try {
      return read();
    } catch (thrown) {
      problems.push(...problemsOf(thrown));
      return [];
    }
  }

  const read = inputs.map((input) => input.targets.flatMap((target) => attempt(() => manifestsAt(target, input.path))));
  const allowed = (fleet.templates.get(options.template)?.props ?? options).allowPlainSecrets ?? false;
  const originals = cleanExports(read, warnings).map((manifests, at): Original => {
    const input = inputs[at] as Input;
    const written = rendered.get(input) ?? manifests.map(({ object }) => object);
    const objects = input.release || input.isFromArgo ? written : attempt(() => substitute(written, input, options));
    for (const [index, object] of objects.entries()) {
      const undecrypted = ciphertextProblem(object, input.path);
      if (undecrypted) problems.push(undecrypted);
      if (undecrypted || isAllowedInClear(object, allowed)) continue;
      const { file = input.path, line } = manifests[index] ?? {};
      problems.push(
        ...plainSecretProblems(object, 'error', SECRET_HINT).map((one) => ({ file, line, ...problemOf(one) })),
      );
    }
    if (!input.isFromArgo && !input.release && objects.some((one) => ARGO_KINDS.test(groupKindOf(one)))) {
      const message = "Argo CD's own objects were imported, and not what they deploy";
      const hint =
        "For what they deploy, undo the import, and give a file of only ApplicationSets, or an Application's path.";
      warnings.push(warning(message, { file: input.path, hint }));
    }
    const inFiles = [
      ...(read[at] ?? []),
      ...(objects.some(isEncrypted) ? input.targets.flatMap(encryptedResources) : []),
    ];
    const files = groupBy(inFiles, ({ file }) => file).map((own) => ({
      file: path.resolve(folder, own[0]?.file ?? ''),
      objects: own.map(({ object }) => object),
    }));
    return { ...input, objects, files: files.filter(({ file }) => fs.existsSync(file)) };
  });
  failOnErrors(problems);
  return originals;
}

/** One for each path, and one for each Application of a path that holds ApplicationSets. */
function inputsOf(folder: string, options: ImportOptions, fleet: ResolvedFleet, warnings: Problem[]): Input[] {
  if (options.paths.length === 0) fail('there is nothing to import', { hint: 'Give an overlay, a folder or a file.' });
  for (const flag of options.chart === undefined ? (['repo', 'chartVersion', 'release'] as const) : []) {
    if (options[flag] !== undefined)
      fail(`"${flag}" is only for a chart`, { hint: 'Give --chart too, or leave it out.' });
  }
  const resolved = options.paths.map((given) => path.resolve(folder, given));
  const targets = [...new Set(resolved.map((target) => kustomizationAt(target) ?? target))];
  const stems = targets.map((target) => target.replace(/\.(?:ya?ml|json)$/i, ''));
  // values-acme.yaml, acme.values.yaml and acme/values.yaml all give "acme".
  const bare = (stem: string): string => stem.replace(/(?<=[\\/])values[-._](?=[^\\/]+$)|[-._\\/]values$/i, '');
  const names = instanceNames(stems.map((stem) => (options.chart ? bare(stem) : stem).split(path.sep)));
  const inputs = targets.flatMap((target, at): Input[] => {
    const [name, file] = [names[at] as string, displayPath(folder, target) || '.'];
    if (!options.chart && isForHelm(target, file)) {
      const hint =
        'For Helm, give --chart <chart> and a values file for each release. Otherwise, give every object an apiVersion.';
      fail('this is a chart or a file of values, and no Kubernetes object', { file, hint });
    }
    const applications = options.chart ? undefined : applicationsIn(target, folder, options, fleet, warnings);
    if (applications) return applications;
    if (options.only)
      fail('--only picks Applications, and this path is no ApplicationSet', { file, hint: 'Leave it out.' });
    const cluster =
      options.cluster ??
      fail('--cluster <name> is missing', { hint: "Give the name of a new cluster, or of one of the fleet's." });
    const input = { name, path: file, cluster: cluster.replaceAll('{name}', name), targets: [target] };
    return [options.chart ? releaseOfValuesFile(input, folder, options) : input];
  });
  failOnErrors(inputs.flatMap((input) => nameProblem(input, inputs) ?? []));
  if (options.chart && (options.release === undefined || options.namespace === undefined)) {
    const releases = listSome(inputs.map(({ namespace, release }) => `${namespace}/${release?.name}`));
    const hint =
      'If "helm list -A" shows others, undo the import. Give --release, --namespace and one file for each release.';
    warnings.push(warning(`the values files were taken for these releases: ${releases}`, { hint }));
  }
  return inputs;
}

function isForHelm(target: string, file: string): boolean {
  if (!fs.statSync(target, { throwIfNoEntry: false })?.isFile())
    return fs.existsSync(path.join(target, 'Chart.yaml')) && !kustomizationAt(target);
  const maps = readYamlFile(target, file)
    .map(({ value }) => value)
    .filter(isMap);
  return maps.length > 0 && maps.every((map) => !map.apiVersion && !map.metadata && !map.items);
}

function nameProblem(input: Input, all: readonly Input[]): Problem | undefined {
  const { name, path: file } = input;
  const first = all.find((other) => other.name === name) as Input;
  if (first !== input)
    return error(`this path and ${first.path} give the same name`, { file, hint: 'Rename one of them.' });
  if (isDnsLabel(name)) return undefined;
  const hint = `Rename it. ${DNS_LABEL_RULE}`;
  return error(`the path gives the instance the name ${quote(name)}, which is not valid`, { file, hint });
}

/** The objects of the SOPS files that a kustomization includes. `sops` can edit those files, and not what is built of them. */
function encryptedResources(target: string): ManifestInFile[] {
  const kind = fs.statSync(target, { throwIfNoEntry: false });
  if (!kind?.isDirectory()) return [];
  const own = fs.readdirSync(target).find((name) => /^kustomization(?:\.ya?ml)?$/i.test(name));
  const kustomization = own && readYamlDocuments(fs.readFileSync(path.join(target, own), 'utf8'), own)[0]?.value;
  return ['resources', 'bases', 'components']
    .flatMap((field) => valueAt(kustomization, [field]) ?? [])
    .map((resource) => path.resolve(target, String(resource)))
    .flatMap((file) =>
      fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? readManifestFile(file, file) : encryptedResources(file),
    )
    .filter(({ object }) => isEncrypted(object));
}

/** Names each path after its last segment. Paths that would share a name take more segments until they differ. */
export function instanceNames(paths: readonly (readonly string[])[]): string[] {
  const depths = paths.map(() => 1);
  for (;;) {
    const names = paths.map((segments, at) => toNamePart(segments.slice(-(depths[at] as number)).join('-')));
    const sameName = groupBy([...names.keys()], (at) => names[at] as string);
    const clashing = sameName.filter((group) => group.length > 1).flat();
    const deeper = clashing.filter((at) => (depths[at] as number) < (paths[at] as string[]).length);
    if (deeper.length === 0) return names;
    for (const at of deeper) depths[at] = (depths[at] as number) + 1;
  }
}
