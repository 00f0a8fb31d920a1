import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../../core/call-site';
import { type DataMap, isMap } from '../../../core/data';
import { FleetError, fail, messageOf } from '../../../core/errors';
import { error, type Problem, warning } from '../../../core/problem';
import { listSome, quote } from '../../../core/text';
import { findGitFolder } from '../../../exec/git';
import { kustomizationAt, readManifestFile, readYamlDocuments } from '../../../formats/manifest-reader';
import { toNamePart } from '../../../kubernetes/names';
import { groupKindOf } from '../../../kubernetes/objects';
import type { ResolvedFleet } from '../../../resolve/model';
import type { ImportOptions, Input, Release } from '../model';
import { fillTemplate, flatten } from './argo-template';
import { FLEET_SERVER, type Generator, generate, globPattern, nameInArgo, overlaid, typeOf } from './generators';
import { valuesIn } from './releases';

interface SetSpec {
  readonly goTemplate?: boolean;
  readonly generators: readonly Generator[];
  readonly template: DataMap;
  readonly templatePatch?: string;
}

interface Source {
  readonly repoURL?: string;
  readonly targetRevision?: string;
  readonly path?: string;
  readonly directory?: { readonly recurse?: boolean };
  readonly helm?: {
    readonly releaseName?: string;
    readonly valueFiles?: readonly string[];
    readonly ignoreMissingValueFiles?: boolean;
    readonly values?: string;
    readonly valuesObject?: DataMap;
    readonly parameters?: readonly { readonly name: string; readonly value?: string; readonly forceString?: boolean }[];
  };
}

interface Application {
  readonly name: string;
  readonly source: Source;
  readonly destination: { readonly name?: string; readonly server?: string; readonly namespace?: string };
  readonly parameters: ReadonlyMap<string, string>;
}

/** The settings of a source that are followed, or that change no object. */
const KNOWN =
  /^(?:repoURL|targetRevision|path|name|directory\.recurse|helm\.(?:releaseName|valueFiles|ignoreMissingValueFiles|values|valuesObject|parameters|version|passCredentials|skipTests)(?:\..*)?)$/s;
const OWN_CLUSTER = /^(?:https:\/\/kubernetes\.default\.svc\b|in-cluster$)/;
const ONLY_HINT = 'Import them in groups, each with --only <glob> and a --template of its own.';

/** The Applications of a file that holds only ApplicationSets, with their sources in its checkout. */
export function applicationsIn(
  target: string,
  folder: string,
  options: ImportOptions,
  fleet: ResolvedFleet,
  warnings: Problem[],
): Input[] | undefined {
  if (!fs.statSync(target, { throwIfNoEntry: false })?.isFile()) return undefined;
  const file = displayPath(folder, target);
  const sets = readManifestFile(target, file);
  if (sets.length === 0 || sets.some(({ object }) => groupKindOf(object) !== 'ApplicationSet.argoproj.io'))
    return undefined;
  const top = findGitFolder(path.dirname(target))?.top ?? folder;
  const wanted = (options.only ?? ['*']).map((glob) => globPattern(glob));
  return sets.flatMap(({ object, line }) => {
    try {
      const all = applicationsOf(object.spec as SetSpec, top, fleet);
      const applications = all.filter(({ name }) => wanted.some((pattern) => pattern.test(name)));
      if (applications.length === 0) {
        fail(
          all.length > 0
            ? `--only matches none of ${listSome(all.map(({ name }) => name))}`
            : 'the generators make no Application',
          {
            hint: "Paths count from the top of this checkout, and a cluster generator sees the fleet's clusters and their labels.",
          },
        );
      }
      const inputs = applications.map((one) => ({
        ...inputOf(one, top, folder),
        cluster: clusterOf(one, all, options, fleet),
      }));
      const origins = [
        ...new Set(
          applications.map(
            ({ source }) => `${source.repoURL?.replace(/\/\/.*@/, '//')} at ${source.targetRevision || 'HEAD'}`,
          ),
        ),
      ];
      if (origins.length > 1) fail(`one checkout cannot stand for ${listSome(origins, 3)}`, { hint: ONLY_HINT });
      warnings.push(
        warning(`this checkout was taken for ${origins[0]}`, {
          file,
          line,
          hint: 'If it differs from that, undo the import.',
        }),
      );
      return inputs;
    } catch (thrown) {
      // Argo CD's own schema refuses a field of the wrong type, so only a file that it never took gets here.
      const problems = FleetError.isFleetError(thrown)
        ? thrown.problems
        : [
            error(`the ApplicationSet cannot be read: ${messageOf(thrown)}`, {
              hint: 'Check its generators and its template.',
            }),
          ];
      throw new FleetError(
        problems.map((problem) => (problem.file ? problem : { ...problem, file, line })),
        { cause: thrown },
      );
    }
  });
}

function applicationsOf(set: SetSpec, top: string, fleet: ResolvedFleet): Application[] {
  if (set.templatePatch)
    fail('import cannot apply a templatePatch', {
      hint: 'In a copy of the file, move what it sets into the template.',
    });
  const isGo = set.goTemplate === true;
  return set.generators.flatMap((generator) => {
    type Template = { metadata?: { name?: string }; spec: Partial<Application> & { sources?: Source[] } };
    const { metadata, spec } = overlaid(set.template, typeOf(generator)[1].template ?? {}) as Template;
    const [source = spec.source ?? {}, ...others] = spec.sources ?? [];
    if (others.length > 0)
      fail('import takes Applications with one source', { hint: 'For a chart and its values files, give --chart.' });
    const template = { name: metadata?.name ?? '', source, destination: spec.destination ?? {} };
    return generate(generator, { top, fleet, isGo }).map((own) => ({
      ...fillTemplate(template, own, isGo),
      parameters: new Map(flatten(own)),
    }));
  });
}

/** A destination that is only an address is named by the parameter that goes with it, or else by its host. */
function clusterOf(
  application: Application,
  all: readonly Application[],
  { cluster }: ImportOptions,
  fleet: ResolvedFleet,
): string {
  const { name, server = '' } = application.destination;
  if (server.startsWith(FLEET_SERVER)) return server.slice(FLEET_SERVER.length);
  if (OWN_CLUSTER.test(name ?? server)) {
    return (
      cluster?.replaceAll('{name}', toNamePart(application.name)) ??
      fail(`${quote(application.name)} runs on Argo CD's own cluster`, {
        hint: "Give that cluster's name in the fleet as --cluster.",
      })
    );
  }
  if (name) return fleet.clusters.find((one) => nameInArgo(one) === name)?.name ?? toNamePart(name);
  const key = ['cluster', 'clusterName', 'cluster.name'].find((one) => {
    const own = application.parameters.get(one);
    return (
      own &&
      all.every(({ parameters, destination }) => (parameters.get(one) === own) === (destination.server === server))
    );
  });
  return toNamePart(application.parameters.get(key ?? '') ?? server.replace(/^.*(?:\/\/|@)/, '')).replaceAll('.', '-');
}

function inputOf({ name, source, destination }: Application, top: string, folder: string): Omit<Input, 'cluster'> {
  const refuse = (what: string, hint: string): never =>
    fail(`import cannot follow ${what} of ${quote(name)}`, { hint });
  for (const [key, text] of flatten(source)) {
    if (key === 'chart')
      refuse('the remote chart', 'Save its values as files, and give --chart, --repo and --chart-version.');
    if (!KNOWN.test(key) && text !== 'false') refuse(`source.${key}`, 'Move what it does into the path itself.');
    if (text.includes(FLEET_SERVER) || /\$\{?ARGOCD_/.test(text))
      refuse(`source.${key}`, 'Only Argo CD knows this value. Write it out.');
  }
  const inCheckout = (base: string, file: string): string => {
    const target = path.join(file.startsWith('/') ? top : base, file);
    return path.relative(top, target).startsWith('..')
      ? refuse(`the path ${quote(file)}`, 'Keep it inside the checkout.')
      : target;
  };
  const target = inCheckout(top, source.path ?? '.');
  if (!fs.statSync(target, { throwIfNoEntry: false })?.isDirectory()) {
    refuse(
      `the path ${quote(source.path)}`,
      'This checkout has no such folder. Import the file from the repository that has.',
    );
  }
  const names = fs.readdirSync(target).sort();
  const isChart = names.includes('Chart.yaml');
  for (const file of names.filter((one) => /^\.argocd-source.*\.yaml$|\.jsonnet$/.test(one)))
    refuse(file, 'Move what it does into manifests or values.');
  const input = {
    name: toNamePart(name),
    path: `${displayPath(folder, target) || '.'} (${name})`,
    namespace: destination.namespace || undefined,
    isFromArgo: true,
  };
  if (isChart)
    return { ...input, targets: [], release: releaseOf(name, source.helm, target, (file) => inCheckout(target, file)) };
  if (kustomizationAt(target) || source.directory?.recurse) return { ...input, targets: [target] };
  const files = names.filter((file) => /\.(?:ya?ml|json)$/.test(file));
  return {
    ...input,
    targets: files.length > 0 ? files.map((file) => path.join(target, file)) : refuse('the empty folder', ONLY_HINT),
  };
}

function releaseOf(name: string, helm: Source['helm'] = {}, chart: string, resolve: (file: string) => string): Release {
  const { valueFiles = [], parameters = [] } = helm;
  const files = valueFiles.filter((file) => !helm.ignoreMissingValueFiles || fs.existsSync(resolve(file)));
  const inline = helm.valuesObject ?? readYamlDocuments(helm.values ?? '', 'helm.values')[0]?.value;
  const layers = [...files.flatMap((file) => valuesIn(resolve(file), file)), ...[inline].filter(isMap)];
  const settings: string[] = [];
  for (const { name: key, value = '', forceString } of parameters) {
    if (key.includes('[') || /^\{.*\}$/.test(value))
      fail(`import cannot follow the list in the parameter ${quote(key)}`, { hint: 'Move it to helm.valuesObject.' });
    // As `--set` types it. The originals are rendered with `--set` itself, so a mistake here would fail the proof.
    const typed =
      !forceString && /^(?:true|false|null|0|-?[1-9]\d{0,14})$/i.test(value) ? JSON.parse(value.toLowerCase()) : value;
    layers.push(key.split(/(?<!\\)\./).reduceRight((inner, part) => ({ [part.replaceAll('\\.', '.')]: inner }), typed));
    if (!forceString) settings.push(`${key}=${value.replace(/(?<!\\),/g, '\\,')}`);
  }
  return { name: helm.releaseName || name, chart, layers, settings };
}
