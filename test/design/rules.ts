import type { Import, Modules } from './sources';

/** A folder of `lib/` imports from itself and from those before it. */
export const LAYERS = [
  'core',
  'kubernetes',
  'formats',
  'exec',
  'oci',
  'secrets',
  'delivery',
  'discovery',
  'config',
  'resolve',
  'constructs',
  'render',
  'check',
  'output',
  'gate',
  'project',
  'cli',
  'fleet',
  'features',
  'index.ts',
  'main.ts',
];

const layerOf = (file: string) => file.split('/')[0] as string;
const rankOf = (file: string) => LAYERS.indexOf(layerOf(file));
const featureOf = (file: string) => (layerOf(file) === 'features' ? file.split('/')[1] : undefined);

/** Each import of one of our files by another, of any kind. */
function ownImports(modules: Modules): [from: string, to: string][] {
  return [...modules].flatMap(([file, { imports }]) => {
    const targets = new Set(imports.map(({ target }) => (target === 'cdk8s-fleet' ? 'index.ts' : target)));
    return [...targets].filter((to) => modules.has(to)).map((to): [string, string] => [file, to]);
  });
}

const describeImport = ([from, to]: [string, string]) => `${from} imports ${to}`;

export function importsAgainstTheLayers(modules: Modules): string[] {
  const upwards = ownImports(modules).filter(([from, to]) => rankOf(from) >= 0 && rankOf(to) > rankOf(from));
  const strays = [...modules.keys()].filter((file) => rankOf(file) < 0);
  return [...upwards.map(describeImport), ...strays.map((file) => `${file} is in no layer`)];
}

/** A feature is used through its `index.ts`, and the program takes its commands from its `cli.ts`. */
export function importsIntoFeatures(modules: Modules): string[] {
  const entryFor = (from: string, to: string) => `features/${featureOf(to)}/${from === 'main.ts' ? 'cli' : 'index'}.ts`;
  return ownImports(modules)
    .filter(([from, to]) => featureOf(to) && featureOf(to) !== featureOf(from) && to !== entryFor(from, to))
    .map(describeImport);
}

export function cyclesOfFeatures(modules: Modules): string[] {
  const features = new Map<string, { imports: Import[]; members: []; texts: [] }>();
  for (const [from, to] of ownImports(modules).map((files) => files.map(featureOf))) {
    if (from === undefined || to === undefined || from === to) continue;
    if (!features.has(from)) features.set(from, { imports: [], members: [], texts: [] });
    features.get(from)?.imports.push({ target: to, kind: 'eager' });
  }
  return [...new Set(cycles(features))];
}

/** `synthFleet` has no CLI around it under `cdk8s synth`, so it reports for itself. */
export function usersOfTheCli(modules: Modules): string[] {
  const mayPrint = /^cli\/|^main\.ts$|\/cli\.ts$|\/views\/|^fleet\/synth-fleet\.ts$/;
  return ownImports(modules)
    .filter(([from, to]) => /^cli\/|\/cli\.ts$/.test(to) && !mayPrint.test(from))
    .map(describeImport);
}

export function enginesKnownElsewhere(modules: Modules): string[] {
  const imports = ownImports(modules).filter(([from, to]) => {
    const engine = /^delivery\/\w+\//.exec(to)?.[0];
    return engine !== undefined && !from.startsWith(engine) && from !== 'delivery/engines.ts';
  });
  // Argo CD's list of clusters is also a discovery source, whichever engine delivers.
  const names = outside(['delivery', 'discovery'], modules).flatMap(([file, { texts }]) =>
    texts.filter((text) => text === 'flux' || text === 'argo').map((text) => `${file} names ${text}`),
  );
  return [...imports.map(describeImport), ...names];
}

/** Our own files are loaded lazily by the entry of a feature or of the pipeline, and nowhere else. */
export function lazyImportsElsewhere(modules: Modules): string[] {
  return [...modules]
    .filter(([file]) => !/^(?:features\/[^/]+|fleet)\/index\.ts$/.test(file))
    .flatMap(([file, { imports }]) =>
      imports
        .filter(({ target, kind }) => kind === 'lazy' && modules.has(target))
        .map(({ target }) => `${file} loads ${target}`),
    );
}

export function cycles(modules: Modules): string[] {
  const found: string[] = [];
  const done = new Set<string>();
  const visit = (file: string, trail: readonly string[]) => {
    if (trail.includes(file)) found.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    else if (!done.has(file)) {
      for (const { target, kind } of modules.get(file)?.imports ?? []) {
        if (kind !== 'type') visit(target, [...trail, file]);
      }
      done.add(file);
    }
  };
  for (const file of modules.keys()) visit(file, []);
  return found;
}

export function printingOutsideTheCli(modules: Modules): string[] {
  const prints = /^console\.|^process\.(stdout|stderr|exit|exitCode|abort|emitWarning)$/;
  // A thread's script replaces its streams, to learn whether a template prints.
  const others = outside(['cli', 'main.ts'], modules).filter(([file]) => file !== 'fleet/threads/render-thread.ts');
  return others.flatMap(([file, { members, imports }]) =>
    [
      ...members.filter((member) => prints.test(member)),
      ...imports.map(({ target }) => target).filter((target) => target === 'process' || target === 'console'),
    ].map((name) => `${file} uses ${name}`),
  );
}

export function programsStartedElsewhere(modules: Modules): string[] {
  return outside(['exec'], modules)
    .filter(([, { imports }]) => imports.some(({ target, kind }) => target === 'child_process' && kind !== 'type'))
    .map(([file]) => `${file} imports child_process`);
}

/** The files and packages that importing `entry` brings in: at once, or with `['eager', 'lazy', 'type']` at all. */
export function reachedFrom(modules: Modules, entry: string, kinds: readonly string[] = ['eager']): string[] {
  const reached = new Set([entry]);
  for (const file of reached) {
    for (const { target, kind } of modules.get(file)?.imports ?? []) if (kinds.includes(kind)) reached.add(target);
  }
  return [...reached];
}

function outside(layers: readonly string[], modules: Modules) {
  return [...modules].filter(([file]) => !layers.includes(layerOf(file)));
}
