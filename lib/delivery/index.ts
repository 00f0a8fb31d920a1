import type { StringMap } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import type { Engine } from './engine';
import * as engines from './engines';
import type { Delivery, EngineName } from './settings';

/** The one that `init` sets up unless it is given another. */
export const DEFAULT_ENGINE: EngineName = 'flux';

/** The default comes first. */
export const ENGINE_NAMES: readonly EngineName[] = [
  ...new Set([DEFAULT_ENGINE, ...(Object.keys(engines) as EngineName[])]),
];

export function engineNamed(name: EngineName): Engine {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: the module is the list of engines
  return engines[name];
}

export const ENGINES: readonly Engine[] = ENGINE_NAMES.map(engineNamed);

// What follows holds for every engine at once, so that a cluster can change its engine and keep its files.

/** What stops every engine from deleting an object. */
export const KEEP_ANNOTATIONS: StringMap = Object.assign({}, ...ENGINES.map((engine) => engine.keepAnnotations));

/** True when no engine would delete the object after it leaves `dist/`. */
export function isProtectedFromPruning(object: KubeObject): boolean {
  return ENGINES.every((engine) => engine.keeps(object));
}

export function isEngineHook({ metadata: { annotations = {} } }: KubeObject): boolean {
  return ENGINES.some(({ hookAnnotation }) => hookAnnotation !== undefined && hookAnnotation in annotations);
}

const FILE_RULES = ENGINES.flatMap(({ title, fileRules }) => fileRules.map((rule) => ({ ...rule, title })));

/** Why a cluster's folder cannot hold a file with this path, if it cannot. */
export function fileNameProblem(path: string): { readonly message: string; readonly hint: string } | undefined {
  const broken = FILE_RULES.filter(({ pattern }) => pattern.test(path));
  if (broken[0] === undefined) return undefined;
  const { effect, hint = 'Rename it, or move it out of dist/.' } = broken[0];
  const titles = broken.filter((rule) => rule.effect === effect).map(({ title }) => title);
  return { message: `${titles.join(' and ')} would ${effect}`, hint };
}

/** The delivery settings that a discovered cluster needs if the inventory that lists it calls it `alias`. */
export function settingsForAlias(
  settings: Partial<Delivery>,
  cluster: string,
  alias: string | undefined,
): Partial<Delivery> | undefined {
  const engine = ENGINES[ENGINE_NAMES.indexOf(settings.engine as EngineName)];
  const hub = engine?.hubOf?.(settings) ?? cluster;
  return hub === cluster || alias === undefined || alias === cluster ? undefined : engine?.settingsForAlias?.(alias);
}
