import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { type DataMap, valueAt } from '../../core/data';
import { problemsOf } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { formatTimestamp } from '../../core/time';
import { deleteUnchanged, type ObjectVersion, patchUnchanged } from '../../exec/kubectl-writes';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { Claim } from './claim';
import { contextOf } from './listings';

/** Where an object of a kind without a status of its own, such as a ConfigMap, gets it as JSON. */
const STATUS_ANNOTATION = 'cdk8s-fleet/status';
const MAX_MESSAGE = 1000;
const WRITES_AT_ONCE = 4;

/** What a request object is told. A field that does not apply is null, which takes it off the object. */
interface RequestStatus {
  readonly phase: 'Accepted' | 'Refused';
  readonly message: string | null;
  readonly instance: string | null;
  readonly nodePort: number | null;
  readonly expiresAt: string | null;
}

/** A write to a request object, which is due once the commit is pushed. */
export interface Reply {
  readonly source: string;
  readonly target: ObjectVersion;
  /** Absent if the object is to be deleted. */
  readonly status?: RequestStatus;
}

export interface SentReplies {
  readonly sent: readonly { readonly source: string; readonly object: string; readonly action: 'status' | 'deleted' }[];
  readonly problems: readonly Problem[];
}

/** What the synth has rendered for a request. */
export interface Served {
  readonly nodePort: number | undefined;
  readonly expiresAt: string | undefined;
}

/** The replies to the requests that are past their deadline, or whose status is out of date. */
export function repliesTo(claims: readonly Claim[], served: (claim: Claim) => Served | undefined, now: Date): Reply[] {
  return claims.flatMap((claim): Reply[] => {
    const { source, row, cluster } = claim;
    if (row.request === undefined || cluster === undefined) return [];
    const { apiVersion, kind, metadata } = row.request;
    const { name, namespace } = metadata;
    const [uid, resourceVersion] = ['uid', 'resourceVersion'].map((key) => String(valueAt(metadata, [key])));
    const target = { context: contextOf(cluster), apiVersion, kind, namespace, name, uid, resourceVersion };
    const reply = { source: source.name, target: target as ObjectVersion };
    const running = served(claim);
    if (!running && claim.deadline !== undefined && claim.deadline <= now) return [reply];
    const status = statusOf(claim, running);
    return isCurrent(row.request, status) ? [] : [{ ...reply, status }];
  });
}

function statusOf({ id, source, refusal, deadline, isShortened }: Claim, running: Served | undefined): RequestStatus {
  const reasons = (refusal ?? []).map(({ field, message, hint }) =>
    [field && `${field}:`, `${message}.`, hint].filter(Boolean).join(' '),
  );
  if (refusal && running) reasons.unshift('The change was refused, and the instance runs as before.');
  if (!refusal && isShortened) reasons.push(`The lifetime was cut to ${source.ttl}, which is the most allowed.`);
  return {
    phase: refusal ? 'Refused' : 'Accepted',
    // Cutting by code points splits no character, which the server would store as another.
    message: [...reasons.join(' ').slice(0, 2 * MAX_MESSAGE)].slice(0, MAX_MESSAGE).join('') || null,
    instance: running ? id : null,
    nodePort: running?.nodePort ?? null,
    expiresAt: running?.expiresAt ?? (deadline ? formatTimestamp(deadline) : null),
  };
}

function isCurrent(object: KubeObject, status: RequestStatus): boolean {
  if (object.metadata.annotations?.[STATUS_ANNOTATION] === asAnnotation(status) && !('status' in object)) return true;
  return Object.entries(status).every(([key, value]) =>
    isDeepStrictEqual(valueAt(object, ['status', key]) ?? null, value),
  );
}

function asAnnotation(status: RequestStatus): string {
  return JSON.stringify(status, (_key, value: unknown) => value ?? undefined);
}

/** An object that has changed or gone since it was listed is skipped, since the next run sees it as it is. */
export async function sendReplies(replies: readonly Reply[]): Promise<SentReplies> {
  const sent: SentReplies['sent'][number][] = [];
  const problems: Problem[] = [];
  const kinds = new Map();
  async function send({ source, target, status }: Reply): Promise<void> {
    const { apiVersion, kind, name, namespace } = target;
    const object = objectName({ apiVersion, kind, metadata: { name, namespace } });
    try {
      const patchFor = (hasStatus: boolean): DataMap =>
        hasStatus || !status
          ? { status }
          : { metadata: { annotations: { [STATUS_ANNOTATION]: asAnnotation(status) } } };
      const isDone = await (status ? patchUnchanged(target, patchFor, kinds) : deleteUnchanged(target, kinds));
      if (isDone) sent.push({ source, object, action: status ? 'status' : 'deleted' });
    } catch (thrown) {
      for (const problem of problemsOf(thrown)) {
        problems.push({ ...problem, object, message: `source "${source}": ${problem.message}` });
      }
    }
  }
  await pMap(replies, send, { concurrency: WRITES_AT_ONCE });
  return { sent, problems };
}
