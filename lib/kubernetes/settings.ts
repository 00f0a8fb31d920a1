import { z } from 'zod';
import { isMap, type StringMap } from '../core/data';
import { problemsOf } from '../core/errors';
import type { Field } from '../core/field';
import { checkedBy, type Rule, reportExpected, rule, textThat } from '../core/settings';
import { quote } from '../core/text';
import {
  DNS_LABEL,
  DNS_LABEL_RULE,
  isDnsLabel,
  isLabelKey,
  isLabelValue,
  LABEL_KEY_RULE,
  LABEL_VALUE_RULE,
} from './names';
import { parseSelector, type Selector, type Where } from './selector';

export function checkName(name: unknown, field: Field): void {
  if (!isDnsLabel(name)) field.error(`${quote(name)} is not a valid name`, DNS_LABEL_RULE);
}

/** A DNS label. */
export const nameSchema = checkedBy<string>(checkName, { type: 'string', maxLength: 63, pattern: DNS_LABEL.source });

export const contextSchema = textThat((text) => text !== '', "a kubeconfig context's name");

export const labelsSchema = metadataSchema((value, field) => {
  if (!isLabelValue(value)) field.error(`${quote(value)} is not a valid label value`, LABEL_VALUE_RULE);
});

export const annotationsSchema = metadataSchema((value, field) => {
  if (typeof value !== 'string') reportExpected('a string', value, field);
});

/** It checks a selector and leaves it as written. `parseSelector` reads it. */
export const selectorSchema = z
  .custom<Where>()
  .check(
    rule((where, field) => {
      try {
        parseSelector(where);
      } catch (thrown) {
        for (const { message, hint = '' } of problemsOf(thrown)) field.error(message, hint);
      }
    }),
  )
  .meta({ description: 'A label selector, such as env=prod,region in (eu,us)', type: ['string', 'object'] });

/** Nothing for a selector that its schema reports. */
export function tryParseSelector(where: Where | undefined): Selector | undefined {
  return selectorSchema.safeParse(where).success ? parseSelector(where) : undefined;
}

/** `z.record` would skip the key `__proto__`, and the value of a bad key. */
function metadataSchema(checkValue: (value: unknown, field: Field) => void): z.ZodType<StringMap> {
  const checkEntries: Rule = (map, field) => {
    if (!isMap(map)) return reportExpected('a map of strings', map, field);
    for (const key of Object.keys(map)) {
      const entry = field.at(key);
      if (!isLabelKey(key)) entry.error(`${quote(key)} is not a valid key`, LABEL_KEY_RULE);
      else if (key.startsWith('cdk8s-fleet/')) {
        entry.error('keys that start with "cdk8s-fleet/" are set by the library', 'Choose another key.');
      }
      checkValue(map[key], entry);
    }
  };
  return checkedBy(checkEntries, { type: 'object', additionalProperties: { type: 'string' } });
}
