import * as fs from 'node:fs';
import * as path from 'node:path';
import { type DataMap, isMap, ownValue, valueAt } from '../../../core/data';
import { fail } from '../../../core/errors';
import { quote } from '../../../core/text';
import { readYamlDocuments } from '../../../formats/manifest-reader';
import { readText } from '../../../formats/text';
import { type LabelSelector, matches, parseSelector } from '../../../kubernetes/selector';
import type { ResolvedCluster, ResolvedFleet } from '../../../resolve/model';
import { fillTemplate, flatten, normalize } from './argo-template';

/** Stands for a cluster's address, which the fleet does not know. The cluster's name follows it. */
export const FLEET_SERVER = 'fleet-cluster://';

export interface GeneratorContext {
  /** The top of the checkout. */
  readonly top: string;
  readonly fleet: ResolvedFleet;
  readonly isGo: boolean;
}

interface PathRule {
  readonly path: string;
  readonly exclude?: boolean;
}

export interface GeneratorSettings {
  readonly elements?: DataMap[];
  readonly elementsYaml?: string;
  readonly selector?: LabelSelector;
  readonly flatList?: boolean;
  readonly directories?: PathRule[];
  readonly files?: PathRule[];
  readonly pathParamPrefix?: string;
  readonly generators?: Generator[];
  readonly values?: DataMap;
  readonly template?: DataMap;
}

export type Generator = Readonly<Record<string, GeneratorSettings>>;

const BY_SCRIPT = 'Have a script write the list of instances as JSON or CSV, in clusters/<cluster>/.';
const NEAREST: Readonly<Record<string, string>> = {
  pullRequest: 'For previews, have CI run "cdk8s-fleet add" with an expiry for each pull request.',
  clusterDecisionResource: 'Use "cdk8s-fleet discover" to list the clusters, and placements to choose among them.',
  merge: 'Import its first generator alone, and put what the others override in `defaults` or in the entries.',
};

export function nameInArgo({ name, delivery }: ResolvedCluster): string {
  return String(valueAt(delivery?.settings, ['destination', 'name']) ?? name);
}

/** A generator's type, such as `list`, and its settings. */
export function typeOf(generator: Generator): [type: string, settings: GeneratorSettings] {
  const [type = '', settings] = Object.entries(generator ?? {}).find(([key]) => key !== 'selector') ?? [];
  return [type, settings ?? {}];
}

/** The parameters of each Application that a generator makes. */
export function generate(generator: Generator, context: GeneratorContext): DataMap[] {
  const [type, settings] = typeOf(generator);
  const { values } = settings;
  const selector = parseSelector(generator?.selector as LabelSelector | undefined);
  return parametersOf(type, settings, context)
    .map((own) => (values ? { ...own, values: fillTemplate(values, own, context.isGo) } : own))
    .filter((own) => matches(selector, Object.fromEntries(flatten(own))));
}

function parametersOf(type: string, settings: GeneratorSettings, context: GeneratorContext): DataMap[] {
  const { top, fleet, isGo } = context;
  if (type === 'list') return [...(settings.elements ?? []), ...mapsIn(settings.elementsYaml ?? '', 'elementsYaml')];
  if (type === 'clusters' && !settings.flatList) {
    const selector = parseSelector(settings.selector);
    return fleet.clusters.flatMap((cluster) => {
      const { name: own, view } = cluster;
      const labels = { ...view.labels, 'argocd.argoproj.io/secret-type': 'cluster' };
      const name = nameInArgo(cluster);
      const parameters = { name, nameNormalized: normalize(name), server: FLEET_SERVER + own, metadata: { labels } };
      return matches(selector, labels) ? parameters : [];
    });
  }
  if (type === 'git') {
    const { directories, files = [], pathParamPrefix: prefix } = settings;
    return findPaths(top, directories ?? files, directories !== undefined).flatMap((found) => {
      const own = pathParameters(
        directories ? found : path.posix.dirname(found),
        directories ? undefined : path.posix.basename(found),
        isGo,
      );
      const contents = directories ? [{}] : mapsIn(readText(fs.readFileSync(path.join(top, found)), found), found);
      return (contents.length > 0 ? contents : [{}]).map((content) => ({
        ...content,
        ...(prefix ? { [prefix]: own } : own),
      }));
    });
  }
  if (type === 'matrix' && settings.generators?.length === 2) {
    const [first, second] = settings.generators as [Generator, Generator];
    // The second generator may use the first's parameters. Its `values` may use its own too, so they are filled later.
    const [secondType, { values, ...rest }] = typeOf(second);
    return generate(first, context).flatMap((outer) => {
      const filled = fillTemplate({ ...second, [secondType]: rest }, outer, isGo);
      return generate(filled, context).map((inner) => {
        const own = values ? { ...inner, values: fillTemplate(values, overlaid(inner, outer), isGo) } : inner;
        return overlaid(own, outer);
      });
    });
  }
  return fail(`import cannot run this ${quote(type)} generator`, {
    hint:
      ownValue(NEAREST, type) ??
      (/^(?:scmProvider|plugin)$/.test(type)
        ? BY_SCRIPT
        : 'Use list, clusters without flatList, git, or a matrix of two.'),
  });
}

/** Maps merge, and `over` wins unless it is empty. */
export function overlaid(under: DataMap, over: DataMap): DataMap {
  const merged = Object.entries(over).map(([key, value]) => {
    const below = ownValue(under, key);
    return [key, isMap(value) && isMap(below) ? overlaid(below, value) : value === '' ? (below ?? '') : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

function mapsIn(text: string, file: string): DataMap[] {
  const items = [readYamlDocuments(text, file)[0]?.value ?? []].flat();
  return items.every(isMap)
    ? items
    : fail('parameters must be a map or a list of maps', { file, hint: 'Write them as key: value.' });
}

function pathParameters(folder: string, filename: string | undefined, isGo: boolean): DataMap {
  const [segments, basename] = [folder.split('/'), path.posix.basename(folder)];
  const names = {
    basename,
    basenameNormalized: normalize(basename),
    ...(filename && { filename, filenameNormalized: normalize(filename) }),
  };
  if (isGo) return { path: { path: folder, ...names, segments } };
  return Object.fromEntries([
    ['path', folder],
    ...flatten(names, 'path'),
    ...segments.map((one, at) => [`path[${at}]`, one]),
  ]);
}

/** In a pattern for files, as in git's, `*` also matches `/`. */
function findPaths(top: string, rules: readonly PathRule[], wantsFolders: boolean): string[] {
  const patterns = rules.map((rule) => ({ ...rule, pattern: globPattern(rule.path, wantsFolders ? '[^/]' : '.') }));
  const walk = (folder: string): string[] =>
    fs.readdirSync(path.join(top, folder), { withFileTypes: true }).flatMap((entry) => {
      const found = path.posix.join(folder, entry.name);
      if (!entry.isDirectory()) return wantsFolders ? [] : found;
      if (/^(?:\.git|\.fleet|node_modules)$/.test(entry.name) || (wantsFolders && entry.name.startsWith('.')))
        return [];
      return [...(wantsFolders ? [found] : []), ...walk(found)];
    });
  return walk('')
    .sort()
    .filter((found) => {
      const matching = patterns.filter(({ pattern }) => pattern.test(found));
      return matching.length > 0 && !matching.some(({ exclude }) => exclude);
    });
}

export function globPattern(glob: string, anyCharacter = '.'): RegExp {
  const source = glob.replace(/\[[^\]]+\]|\*+|\W/g, (part) => {
    if (part[0] === '*') return `${anyCharacter}*`;
    return part === '?' ? anyCharacter : part.length > 1 ? part : `\\${part}`;
  });
  return new RegExp(`^${source}$`);
}
