import type { z } from 'zod';
import { type DataMap, type FieldPath, formatPath } from '../core/data';
import { messageOf } from '../core/errors';
import { markedInInput } from './find-marked';
import { standInsFor, withStandIns } from './stand-ins';
import { hideChanged, textsOf } from './texts';

interface Parsed {
  readonly data?: DataMap;
  readonly issues: readonly z.core.$ZodIssue[];
}

/**
 * Parses values, and keeps every part of a marked one out of what the schema says or throws. A refinement or a transform
 * can word its message in any way, so it is compared with the message for a stand-in.
 */
export function parseDiscreetly(schema: z.ZodType<DataMap>, input: DataMap): Parsed {
  const first = attempt(schema, input);
  if (first.data !== undefined) return first;
  const marked = markedInInput(schema, input);
  const texts = textsOf(marked);
  const other = marked.length === 0 ? first : attempt(schema, withStandIns(input, marked, standInsFor(marked)));

  if ('thrown' in first) {
    if (marked.length === 0) throw first.thrown;
    const twin = 'thrown' in other ? messageOf(other.thrown) : undefined;
    // The frames lead to the user's line.
    const frames = String(Object(first.thrown).stack).match(/^ +at .*/gm) ?? [];
    const safe = new Error(hideChanged(messageOf(first.thrown), twin, texts));
    throw Object.assign(safe, { stack: [String(safe), ...frames].join('\n') });
  }
  if (marked.length === 0) return first;
  const keyOf = ({ code, path }: z.core.$ZodIssue): string => `${code} ${formatPath(path as FieldPath)}`;
  const issues = first.issues.map((issue) => {
    const twins = other.issues.filter((one) => keyOf(one) === keyOf(issue)).map(({ message }) => message);
    const twin = twins.includes(issue.message) ? issue.message : twins[0];
    return { ...issue, message: hideChanged(issue.message, twin, texts) };
  });
  return { issues };
}

function attempt(schema: z.ZodType<DataMap>, input: DataMap): Parsed & { readonly thrown?: unknown } {
  try {
    const { data, error } = schema.safeParse(input);
    return { data, issues: error?.issues ?? [] };
  } catch (thrown) {
    return { issues: [], thrown };
  }
}
