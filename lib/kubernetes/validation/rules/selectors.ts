import type { LabelSelector } from 'kubernetes-types/meta/v1';
import type { Field } from '../field';
import { checkFormat, each, LABEL_KEY, LABEL_VALUE, need, needChoice, needFormat } from './kinds/values';
import { checkLabels } from './metadata';

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

export function checkLabelSelector(selector: LabelSelector | undefined, field: Field): void {
  if (selector === undefined) return;
  checkLabels(selector.matchLabels, field.at('matchLabels'));
  each(selector.matchExpressions, field.at('matchExpressions'), ({ key, operator, values }, place) => {
    needFormat(key, LABEL_KEY, place.at('key'));
    needChoice(operator, OPERATORS, place.at('operator'));
    if (operator === 'In' || operator === 'NotIn')
      need(values, place.at('values'), `Give ${operator} at least one value.`);
    else if (values?.length && OPERATORS.includes(operator)) {
      place.at('values').refuse(`${operator} takes no values`, 'Remove them, or use In or NotIn.');
    }
    each(values, place.at('values'), (value, at) => checkFormat(value, LABEL_VALUE, at));
  });
}
