import { type DataMap, type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { listSome } from '../../core/text';
import { manifestsOf } from '../../formats/manifest-reader';
import { fillNullTexts } from '../../kubernetes/nulls';
import { isCrd, type KubeObject, objectName } from '../../kubernetes/objects';
import { CHART_ANNOTATION, HELM_HOOK, RESOURCE_POLICY } from './annotations';
import type { ChartDocument } from './documents';
import { markIfPassing } from './hook-jobs';
import { nameGenerated } from './hooks';
import { PRELUDE_PATH } from './prelude';

const CRDS_FOLDER = /^(?:[^/]+\/(?:charts\/[^/]+\/)*)?crds\//;

const UNSTABLE_HINT =
  'Set what the chart makes up (a password, a certificate, a time) in its values, or point it to an existing Secret.';

/** The objects of helm's output, hooks of every kind included. */
export function readOutput(
  documents: readonly ChartDocument[],
  read: (text: string) => DataMap,
  releaseName: string,
): KubeObject[] {
  const prelude = documents.find(({ source }) => source.endsWith(PRELUDE_PATH));
  if (prelude === undefined) {
    const hint = "Change the pattern in the chart's .helmignore that matches it.";
    fail(`helm left out ${PRELUDE_PATH}, which tells the chart what the cluster serves`, { hint });
  }
  const ofCrds = { [CHART_ANNOTATION]: String(read(prelude.text).chart), [RESOURCE_POLICY]: 'keep' };
  return documents.flatMap((document) => {
    if (document === prelude) return [];
    const objects = objectsOf(read(document.text), document.source, releaseName);
    // Helm never deletes these.
    for (const { metadata } of CRDS_FOLDER.test(document.source) ? objects.filter(isCrd) : []) {
      metadata.annotations = { ...metadata.annotations, ...ofCrds };
    }
    return objects;
  });
}

function objectsOf(document: DataMap, source: string, releaseName: string): KubeObject[] {
  const place = `in the output of ${source}`;
  if (typeof document.Error === 'string' && document.kind === undefined) {
    fail(`${place}: ${document.Error}`, { hint: 'Fix the chart, or the values that it is given.' });
  }
  if (Object.keys(document).length === 0) return [];
  const annotations = valueAt(document, ['metadata', 'annotations']);
  const ofHook = Object.entries(isMap(annotations) ? annotations : {}).filter(([key]) => key.startsWith(HELM_HOOK));
  // A List that is a hook makes hooks of its items.
  for (const { metadata } of [document, ...(Array.isArray(document.items) ? document.items : [])].filter(isMap)) {
    if (ofHook.length === 0 || !isMap(metadata)) continue;
    metadata.annotations = { ...(metadata.annotations as DataMap), ...Object.fromEntries(ofHook) };
    nameGenerated(metadata, releaseName);
  }
  const problems: Problem[] = [];
  const objects = manifestsOf(document, () => 0, source, problems).map(({ object }) => object);
  // The file and line would refer to helm's output, which the user cannot open.
  failOnErrors(
    problems.map(({ file: _file, line: _line, ...one }) => ({ ...one, message: `${place}: ${one.message}` })),
  );
  objects.forEach(fillNullTexts);
  objects.forEach(markIfPassing);
  return objects;
}

/** Names the fields in which two renderings differ, and never their values, which are often passwords. */
export function unstableFields(first: readonly KubeObject[], second: readonly KubeObject[]): Problem[] {
  const message = "the chart's output differs from run to run";
  if (first.length !== second.length) return [error(`${message} in its number of objects`, { hint: UNSTABLE_HINT })];
  return first.flatMap((object, index) => {
    const fields = differences(object, second[index], []);
    if (fields.length === 0) return [];
    const name = fields.includes('metadata.name') ? object.kind : objectName(object);
    return [error(`${message} in ${listSome(fields)}`, { object: name, hint: UNSTABLE_HINT })];
  });
}

function differences(a: unknown, b: unknown, path: FieldPath): string[] {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) {
    return a === b ? [] : [formatPath(path)];
  }
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    differences(valueAt(a, [key]), valueAt(b, [key]), [...path, Array.isArray(a) ? Number(key) : key]),
  );
}
