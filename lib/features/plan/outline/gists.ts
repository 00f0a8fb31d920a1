import { listSome } from '../../../core/text';
import { countBy } from '../changes/placeholders';
import { imagesOf, topicOf } from '../changes/topics';
import type { PlanChange } from '../model';
import { truncate } from './wording';

const GISTS_SHOWN = 6;
const GIST_WIDTH = 80;
/** In `containers[name=main]` and `args[0]`, and not in `labels["a/b"]`. */
const ITEM = /\[(?!")[^\]]*\]/g;

/** A change in a word, for a view that has no room for it: its new image, its field, or its object's kind. */
export function gistOf(change: PlanChange): string {
  const { kind, path, action, after } = change;
  if (topicOf(change) === 'images' && action !== 'removed') {
    return typeof after === 'string' ? after : imagesOf(change).join(', ') || kind;
  }
  const field = path.replace(ITEM, '').replace(/^.*(?:[cC]ontainers|\.spec)\./, '');
  return field || kind;
}

/** The rarest come first, since an odd one is what a reader looks for. */
export function listGists(gists: readonly string[]): string {
  const rarestFirst = [...countBy(gists.filter(Boolean), (gist) => gist)].sort((a, b) => a[1] - b[1]);
  return listSome(
    rarestFirst.map(([gist]) => truncate(gist, GIST_WIDTH)),
    GISTS_SHOWN,
  );
}
