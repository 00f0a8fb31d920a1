import type { Fleet } from '../config/fleet';
import type { Policy } from '../config/policy';
import type { Problems } from '../core/field';
import { isIdGlob } from '../core/id-glob';
import type { Selector } from '../kubernetes/selector';
import { isDefined, withDistinctNames } from './definitions';
import { Inspection } from './findings';

/** A policy whose settings are sound. */
export interface ResolvedPolicy {
  readonly definition: Policy;
  readonly selector: Selector;
}

const SCOPES = ['object', 'cluster', 'fleet'] as const;
const KEYS = ['name', 'severity', 'where', 'kinds', 'exemptions', ...SCOPES];

export function readPolicies(fleet: Fleet, problems: Problems): ResolvedPolicy[] {
  const listed = new Inspection(problems.about(fleet)).list(
    ['policies'],
    fleet.policies,
    isDefined,
    'the result of definePolicy()',
  );
  return withDistinctNames(listed, 'policy', problems).flatMap((definition) => {
    const inspect = new Inspection(problems.about(definition));
    inspect.keys([], definition, KEYS);
    inspect.name(['name'], definition.name);
    inspect.oneOf(['severity'], definition.severity, ['error', 'warning']);
    const { kinds } = definition;
    const areKinds =
      Array.isArray(kinds) && kinds.length > 0 && kinds.every((kind) => /^[A-Z][A-Za-z0-9]*$/.test(kind));
    inspect.expect(['kinds'], kinds, areKinds, "a list of kinds, such as ['Deployment']");
    for (const scope of SCOPES) {
      inspect.expect([scope], definition[scope], typeof definition[scope] === 'function', 'a function');
    }
    if (SCOPES.every((scope) => definition[scope] === undefined)) {
      inspect.error([], 'the policy checks nothing', 'Give it an `object`, `cluster` or `fleet` function.');
    }
    inspectExemptions(definition, inspect);
    const selector = inspect.selector(['where'], definition.where) ?? [];
    return inspect.isValid ? [{ definition, selector }] : [];
  });
}

function inspectExemptions({ exemptions }: Policy, inspect: Inspection): void {
  inspect
    .list(['exemptions'], exemptions, () => true, 'an id and a reason')
    .forEach((exemption, index) => {
      const { id = null, reason = null } = exemption;
      const path = ['exemptions', index];
      inspect.keys(path, exemption, ['id', 'reason']);
      inspect.expect(
        [...path, 'id'],
        id,
        typeof id === 'string' && isIdGlob(id),
        'an id glob such as prod-eu/worker/*',
      );
      inspect.expect([...path, 'reason'], reason, typeof reason === 'string' && reason.trim() !== '', 'a reason');
    });
}
