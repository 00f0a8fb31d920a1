import * as path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readLocalChart } from '../../constructs/helm/request';
import { helmValues } from '../../constructs/helm/values';
import { canonicalJson } from '../../core/canonical-json';
import { type DataMap, isMap, ownValue } from '../../core/data';
import { fail } from '../../core/errors';
import { listSome } from '../../core/text';
import { writeYamlMap } from '../../project/edit/instance-file';
import { keyLiteral, quoted } from './codegen/print-code';
import { frameSource, SCHEMAS } from './codegen/template-source';
import { typeOf } from './infer/finish-draft';
import { namespaceRule } from './infer/match-objects';
import { Evaluator } from './inferred-template';
import type { NewTemplate, PlacedOriginal, Release } from './model';

/** A `HelmChart` template. What all releases' values share is its `values.yaml`, and the rest is in their entries. */
export function chartTemplate(template: string, originals: readonly PlacedOriginal[]): NewTemplate {
  const releases = originals.map(({ release }) => release as Release);
  const { chart, name: firstName } = releases[0] ?? {};
  if (chart === undefined || releases.some((other) => !isDeepStrictEqual(other?.chart, chart))) {
    fail(`these do not come from one chart: ${listSome(originals.map(({ name }) => name))}`, {
      hint: 'Import them in groups, each with --only <glob> and a --template of its own.',
    });
  }
  const [shared, own] = splitShared(releases.map(({ layers }) => JSON.parse(helmValues(layers).values)));
  const isNamedAsInstance = originals.every(({ name, release }) => release?.name === name);
  const hasOwnName = !isNamedAsInstance && releases.some(({ name }) => name !== firstName);
  const values = own.map((one, at) => (hasOwnName ? { helmRelease: releases[at]?.name, ...one } : one));

  const files = new Map<string, string | Buffer>([['values.yaml', writeYamlMap(shared)]]);
  const local = typeof chart === 'string' && (chart.endsWith('.tgz') ? path.basename(chart) : 'chart');
  for (const [file, bytes] of local ? readLocalChart(chart as string, local).files : [])
    files.set(path.posix.join(local || '', file), bytes);

  const hasValues = values.some((one) => Object.keys(one).length > 0);
  const remote = Object.entries(local ? {} : chart).filter(([, text]) => text !== undefined);
  const props = [
    ...(local ? [`chart: file(${quoted(local)})`] : remote.map(([key, text]) => `${key}: ${quoted(String(text))}`)),
    ...(isNamedAsInstance ? [] : [`releaseName: ${hasOwnName ? 'helmRelease' : quoted(firstName ?? '')}`]),
    "valuesFiles: [file('values.yaml')]",
    ...(hasValues ? ['values'] : []),
  ];
  const instances = originals.map((one) => ({ ...one, namespace: one.namespace ?? 'default' }));
  const rule = { namespace: namespaceRule(instances), parameters: [] };
  const frame = {
    imports: [
      "import { defineTemplate, HelmChart } from 'cdk8s-fleet';",
      ...(hasValues ? ["import { z } from 'zod';"] : []),
    ].join('\n'),
    schema: hasValues ? ['  values: z.object({', ...schemaLines(values, '    '), '  }),'] : [],
    context: [...(hasOwnName ? ['values: { helmRelease, ...values }'] : hasValues ? ['values'] : []), 'file'],
    statements: ["    new HelmChart(scope, 'main', {", ...props.map((prop) => `      ${prop},`), '    });'],
  };
  const entries = instances.map(({ name, namespace, ceded }, at) => ({
    name,
    ...(namespace !== new Evaluator(rule, { name, values: {} }).namespace && { namespace }),
    values: values[at] as DataMap,
    patches: ceded.map(({ kind, metadata }) => ({
      target: { kind, name: metadata.name },
      patch: { $patch: 'delete' },
    })),
  }));
  return {
    entries,
    files,
    sources: [(options) => frameSource(template, rule, frame, options)],
    hint: 'If a number differs, put it in quotes in the values, as the original shows it.',
  };
}

/** What all the maps have in common, and what is left of each. Helm merges maps and replaces lists. */
function splitShared(maps: readonly DataMap[]): [shared: DataMap, own: DataMap[]] {
  const shared: [string, unknown][] = [];
  const own = maps.map((map) => new Map(Object.entries(map)));
  for (const [key, first] of Object.entries(maps[0] ?? {})) {
    const all = maps.map((map) => ownValue(map, key));
    const isSame = all.every((value) => canonicalJson(value) === canonicalJson(first));
    if (!isSame && !all.every(isMap)) continue;
    const [common, rests] = isSame ? [first, []] : splitShared(all as DataMap[]);
    if (!isSame && Object.keys(common as DataMap).length === 0) continue;
    shared.push([key, common]);
    for (const [at, map] of own.entries())
      Object.keys(rests[at] ?? {}).length > 0 ? map.set(key, rests[at]) : map.delete(key);
  }
  return [Object.fromEntries(shared), own.map((map) => Object.fromEntries(map))];
}

/** The fields of a schema that takes each of these maps. */
function schemaLines(maps: readonly DataMap[], indent: string): string[] {
  return [...new Set(maps.flatMap(Object.keys))].flatMap((key) => {
    const all = maps.map((map) => ownValue(map, key)).filter((value) => value !== undefined);
    const start = `${indent}${keyLiteral(key)}:`;
    if (!all.every(isMap) || all.every((map) => Object.keys(map).length === 0)) {
      // An empty list says nothing of its items.
      const type = all.flat().length === 0 ? 'data' : typeOf(new Map(all.entries()));
      return `${start} ${SCHEMAS[type]}.optional(),`;
    }
    return [
      `${start} z`,
      `${indent}  .object({`,
      ...schemaLines(all, `${indent}    `),
      `${indent}  })`,
      `${indent}  .optional(),`,
    ];
  });
}
