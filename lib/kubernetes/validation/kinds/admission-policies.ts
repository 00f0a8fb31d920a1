import type { BindingSpec, PolicySpec } from '../../admission/policy-model';
import { isMalformed } from '../../cel/syntax';
import type { Field } from '../rule';

export function checkPolicy({ spec = {} }: { readonly spec?: PolicySpec }, root: Field): void {
  for (const list of ['matchConditions', 'variables', 'validations'] as const) {
    for (const [index, rule] of (spec[list] ?? []).entries()) {
      for (const key of ['expression', 'messageExpression'] as const) {
        const source = rule?.[key];
        if (!source || !isMalformed(source)) continue;
        root
          .atPath(['spec', list, index, key])
          .error('this is not valid CEL', 'Check its brackets, quotes and operators.');
      }
    }
  }
}

export function checkPolicyBinding({ spec }: { readonly spec?: BindingSpec }, root: Field): void {
  const actions = spec?.validationActions ?? [];
  const field = root.atPath(['spec', 'validationActions']);
  if (actions.length === 0) field.error('a binding needs an action', 'Add Deny, Warn or Audit.');
  if (actions.includes('Deny') && actions.includes('Warn'))
    field.error('Deny and Warn exclude each other', 'Keep one.');
}
