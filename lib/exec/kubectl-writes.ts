import type { DataMap } from '../core/data';
import { quote } from '../core/text';
import { KubectlError, kubectl } from './kubectl';

/** An object as it was when it was listed. */
export interface ObjectVersion {
  readonly context: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
}

interface ServedKind {
  readonly plural: string;
  readonly hasStatus: boolean;
}

/** What the servers have said of their kinds, so that several writes ask once. */
export type KnownKinds = Map<string, Promise<ServedKind>>;

const TIMEOUT_MS = 30_000;

/** Merges a patch into an object's status, or into the object if its kind has none. False if it has changed or gone. */
export async function patchUnchanged(
  target: ObjectVersion,
  patchFor: (hasStatus: boolean) => DataMap,
  known: KnownKinds,
): Promise<boolean> {
  const { apiVersion, namespace, name, resourceVersion } = target;
  const { plural, hasStatus } = await kindOf(target, known);
  const patch = patchFor(hasStatus);
  const [version, group = ''] = apiVersion.split('/').reverse();
  return write(target, [
    'patch',
    ...(namespace ? [`--namespace=${namespace}`] : []),
    ...(hasStatus ? ['--subresource=status'] : []),
    '--type=merge',
    '--field-manager=cdk8s-fleet',
    `--patch=${JSON.stringify({ ...patch, metadata: { ...(patch.metadata as DataMap), resourceVersion } })}`,
    '--',
    `${plural}.${version}.${group}`,
    name,
  ]);
}

/** Deletes an object, and never a newer one of its name. False if it has changed or gone. */
export async function deleteUnchanged(target: ObjectVersion, known: KnownKinds): Promise<boolean> {
  const { namespace, name, uid, resourceVersion } = target;
  const { plural } = await kindOf(target, known);
  const parts = [...(namespace ? ['namespaces', namespace] : []), plural, name].map(encodeURIComponent);
  const options = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid, resourceVersion } };
  // Only a raw request can carry preconditions.
  return write(
    target,
    ['delete', `--raw=${rootOf(target)}/${parts.join('/')}`, '--filename=-'],
    JSON.stringify(options),
  );
}

async function write({ context }: ObjectVersion, args: readonly string[], input?: string): Promise<boolean> {
  const subject = `the context ${quote(context)}`;
  try {
    await kubectl([`--context=${context}`, ...args], subject, TIMEOUT_MS, { input, verb: args[0] });
    return true;
  } catch (thrown) {
    if (thrown instanceof KubectlError && /Error from server \((?:Conflict|NotFound)\)/.test(thrown.message)) {
      return false;
    }
    throw thrown;
  }
}

function rootOf({ apiVersion }: ObjectVersion): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

function kindOf(target: ObjectVersion, known: KnownKinds): Promise<ServedKind> {
  const key = [target.context, target.apiVersion, target.kind].join(' ');
  if (!known.has(key)) known.set(key, askForKind(target));
  return known.get(key) as Promise<ServedKind>;
}

async function askForKind(target: ObjectVersion): Promise<ServedKind> {
  const subject = `the context ${quote(target.context)}`;
  const answer = await kubectl([`--context=${target.context}`, 'get', `--raw=${rootOf(target)}`], subject, TIMEOUT_MS);
  const { resources } = JSON.parse(answer) as { resources: { name: string; kind: string }[] };
  const plural = resources.find(({ name, kind }) => kind === target.kind && !name.includes('/'))?.name;
  if (plural === undefined) throw new KubectlError('not-served', `${subject} no longer serves ${target.kind}`);
  return { plural, hasStatus: resources.some(({ name }) => name === `${plural}/status`) };
}
