import { type DataMap, isMap, setOwn, valueAt } from '../../core/data';
import { yamlToJson } from '../../exec/helm';
import { exactInteger } from '../../formats/manifest-reader';
import { resolvePlainScalar } from '../../formats/yaml-scalars';

/** One YAML document of helm's output. */
export interface ChartDocument {
  /** The chart's file that it comes from. */
  readonly source: string;
  readonly text: string;
}

export function splitDocuments(output: string): ChartDocument[] {
  return output.split(/^(?=---\r?\n# Source: )/m).flatMap((ofFile) => {
    const source = /^# Source: (.*)/m.exec(ofFile)?.[1] ?? 'the chart';
    // A file of `crds/` is printed as it is, so it can hold several documents, and start with a byte order mark.
    const texts = ofFile.replace(/^---\r?\n# Source: .*\r?\n\ufeff?/, '').split(/^---(?=\s|$)/m);
    return texts.filter((text) => /^\s*[^\s#]/m.test(text)).map((text) => ({ source, text }));
  });
}

const LONG_INTEGER = /(?<=[\s,:[])[-+]?(?:\d[\d_]{15,}|0x[\da-f_]{14,})(?=[\s,\]}]|$)/gi;
const MASK = 'integer';

/** Has helm read documents, all at once. The result gives a fresh copy of what one of those texts holds. */
export function readDocuments(texts: readonly string[], folder: string): (text: string) => DataMap {
  // Helm's templates see every number as a float, so long integers are read a second time, as text.
  const masked = (text: string): string => text.replace(LONG_INTEGER, `${MASK}$&`);
  const distinct = [...new Set([...new Set(texts)].flatMap((text) => [text, masked(text)]))];
  const jsons = new Map(yamlToJson(distinct, folder).map((json, index) => [distinct[index], json]));
  const read = (text: string): DataMap => JSON.parse(jsons.get(text) || '{"Error":"it has an infinity or a NaN"}');
  return (text) => {
    const document = read(text);
    if (masked(text) !== text) restoreIntegers(document, read(masked(text)));
    return document;
  };
}

function restoreIntegers(data: unknown, masked: unknown): void {
  if (!isMap(data) && !Array.isArray(data)) return;
  for (const [key, value] of Object.entries(data)) {
    const twin = valueAt(masked, [key]);
    if (typeof value !== 'number' || typeof twin !== 'string') restoreIntegers(value, twin);
    else {
      const exact = resolvePlainScalar(twin.slice(MASK.length));
      if (typeof exact === 'bigint') setOwn(data as DataMap, key, exactInteger(exact, key));
    }
  }
}
