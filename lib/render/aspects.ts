import type { Construct } from 'constructs';
import type { Aspect, AspectContext } from '../config/aspect';
import { displaySource } from '../core/call-site';
import { FleetError, fail } from '../core/errors';
import { dropIfPromise, problemsOfThrow } from '../core/thrown';
import type { ResolvedFleet, ResolvedInstance } from '../resolve/model';

/** What aspects add is visited in a further round. An aspect that adds to its own additions would never end. */
const MAX_ROUNDS = 10;

/** Shows each construct of an instance to each of the fleet's aspects, once and in order. */
export function applyAspects(scope: Construct, instance: ResolvedInstance, fleet: ResolvedFleet): void {
  const { aspects, locate } = fleet.definition;
  if (!Array.isArray(aspects) || aspects.length === 0) return;
  const { id, name, namespace, labels, values, expiresAt, cluster, template } = instance;
  const context: AspectContext = { id, name, namespace, labels, values, expiresAt, cluster, template: template.name };
  const visited = new Set<Construct>();

  for (let round = 0; ; round++) {
    const constructs = scope.node.findAll().filter((construct) => !visited.has(construct));
    if (constructs.length === 0) return;
    if (round === MAX_ROUNDS) {
      fail(`the aspects keep adding constructs, such as ${constructs[0]?.node.path}`, {
        ...locate(),
        field: 'aspects',
        hint: 'Make each aspect skip the constructs that it has added.',
      });
    }
    for (const construct of constructs) visited.add(construct);
    aspects.forEach((aspect: Aspect, index) => {
      try {
        for (const construct of constructs) visit(aspect, construct, context);
      } catch (thrown) {
        const details = { ...displaySource(fleet.folder, locate()), field: `aspects[${index}]` };
        throw new FleetError(problemsOfThrow(thrown, 'the aspect', fleet.folder, details));
      }
    });
  }
}

function visit(aspect: Aspect, construct: Construct, context: AspectContext): void {
  // The fleet's schema reports what is neither.
  const result = typeof aspect === 'function' ? aspect(construct, context) : aspect?.visit?.(construct, context);
  if (dropIfPromise(result)) fail('the aspect returned a promise', { hint: 'Make it synchronous.' });
}
