import type { GuardSettings } from '../config/fleet';
import { error, type Problem } from '../core/problem';
import { count, listSome } from '../core/text';
import type { RefusalReason } from './guard';
import type { DataLoss } from './losses';

const GLOBS_SHOWN = 10;
const CONSEQUENCES: Readonly<Record<DataLoss['type'], string>> = {
  namespace: 'would be removed with everything in it, since it is not protected from pruning',
  'volume-claim': 'would be removed, and the data on its volume may go with it',
  crd: 'would be removed with every resource of its kind',
};

/** Globs that approve all the reasons: the ids themselves, or wider ones where those are too many to type. */
export function approvingGlobs(reasons: readonly RefusalReason[]): string[] {
  let globs = [...new Set(reasons.flatMap((reason) => reason.ids))];
  for (const widen of [/[^/]+$/, /^[^/]+/]) {
    if (globs.length > GLOBS_SHOWN) globs = [...new Set(globs.map((glob) => glob.replace(widen, '*')))];
  }
  return globs.sort();
}

/** The report of a refusal. How to approve it comes first, so that a long report cannot cut it off. */
export function describeRefusal(
  reasons: readonly RefusalReason[],
  limits: Required<Omit<GuardSettings, 'branch'>>,
): Problem[] {
  const globs = approvingGlobs(reasons);
  const flags = globs.map((glob) => `--allow-delete '${glob}'`).join(' ');
  const hint = [
    'If this is a mistake, restore the sources. If it is meant, approve it in one of these ways:',
    `    the flag:          ${flags}`,
    `    the environment:   FLEET_ALLOW_DELETE='${globs.join(',')}'`,
    `    a commit trailer:  Allow-Delete: ${globs.join(', ')}`,
  ].join('\n');
  return [
    error('the deletion guard refuses this change', { hint }),
    ...reasons.map((reason) => describe(reason, limits)),
  ];
}

function describe(reason: RefusalReason, limits: Required<Omit<GuardSettings, 'branch'>>): Problem {
  const ids = listSome(reason.ids);
  const instances = count(reason.ids.length, 'instance');
  switch (reason.rule) {
    case 'cluster-removed':
      return error(`the cluster "${reason.cluster}" would be removed, with ${ids}`);
    case 'cluster-emptied':
      return error(`the cluster "${reason.cluster}" would be emptied, losing ${ids}`);
    case 'cluster-share': {
      const limit = `more than ${limits.maxPerCluster} and over ${limits.maxPercent}%`;
      return error(`${instances} of ${reason.outOf} on "${reason.cluster}" would lose objects, ${limit}: ${ids}`);
    }
    case 'total':
      return error(`${instances} would lose objects, more than ${limits.maxTotal} in all: ${ids}`);
    case 'unpruned':
      return error(`the sync object of ${ids} goes in the same change, so what is removed may be left running`, {
        hint: 'First deliver the removal, and then remove the template or change `split`.',
      });
    case 'data': {
      const { type, id, object, movedTo } = reason.loss;
      if (movedTo === undefined) return error(CONSEQUENCES[type], { instance: id, object });
      const message = `would move to ${movedTo}, under another sync object, and the old one may delete it first`;
      return error(message, { instance: id, object, hint: 'First deliver a change that protects it from pruning.' });
    }
  }
}
