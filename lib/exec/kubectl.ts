import { formatDuration } from '../core/duration';
import { codeOf, FleetError, messageOf } from '../core/errors';
import { error } from '../core/problem';
import { quote } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';

export interface Listing {
  readonly context: string;
  /** As kubectl names them, such as `deployments.apps`. */
  readonly resources: readonly string[];
  /** @default all */
  readonly namespace?: string;
  readonly selector?: string;
  /** Keeps `metadata.managedFields`, which say when each writer last changed an object. */
  readonly managedFields?: boolean;
  readonly timeoutMs: number;
}

type FailureReason = 'missing' | 'unknown-context' | 'unreachable' | 'forbidden' | 'not-served' | 'other';

export class KubectlError extends FleetError {
  constructor(
    readonly reason: FailureReason,
    message: string,
    hint?: string,
  ) {
    super([error(message, { hint })]);
  }
}

/** The first that matches counts. */
const KNOWN_FAILURES: readonly (readonly [RegExp, FailureReason, string, string])[] = [
  [
    /context was not found|context ".*" does not exist|no context exists/,
    'unknown-context',
    'is not in the kubeconfig',
    'Compare it with "kubectl config get-contexts", and check KUBECONFIG.',
  ],
  [
    /\(Forbidden\)|is forbidden|Unauthorized|must be logged in|provide credentials|getting credentials|Please enter Username/,
    'forbidden',
    'is not allowed to list',
    'Log in again, or give its user the right to list these resources.',
  ],
  [
    /Unable to connect|connection .*refused|dial tcp|i\/o timeout|deadline exceeded|ServiceUnavailable|connection reset/,
    'unreachable',
    'cannot be reached',
    'Check that the cluster is up, and that this machine can reach it.',
  ],
  [
    /doesn't have a resource type|could not find the requested resource/,
    'not-served',
    'does not serve a kind',
    'Check that this is the right cluster, and install the CRD there.',
  ],
];

const LOCAL_TIMEOUT_MS = 30_000;
const WATCH_MS = 600_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lists objects with one kubectl process. If any resource cannot be listed, it throws. */
export async function listObjects(listing: Listing): Promise<KubeObject[]> {
  const items = itemsOf(
    await get(listing, [...(listing.managedFields ? ['--show-managed-fields'] : []), '--output=json']),
  );
  if (items) return items;
  throw new KubectlError('other', `kubectl gave no list of objects for the context ${quote(listing.context)}`);
}

/** The headings of the table that the server gives for each kind with objects, by `kind.group` in lower case. */
export async function listColumns(listing: Listing): Promise<Map<string, string[]>> {
  const tables = (await get(listing, ['--show-kind', '--output=wide'])).trim().split(/(?:\r?\n){2,}/);
  return new Map(
    tables.map((table) => {
      const [headings = '', row = ''] = table.split(/\r?\n/, 2);
      return [/([^\s/]+)\//.exec(row)?.[1] ?? '', headings.split(/\s{2,}/)];
    }),
  );
}

/** Calls `onChange` for the objects that exist, and whenever one changes, until the server or `signal` ends the watch. */
export async function watchObjects(listing: Listing, onChange: () => void, signal: AbortSignal): Promise<void> {
  // A connection can die without a word, so no watch is kept for long.
  await get({ ...listing, timeoutMs: WATCH_MS }, ['--watch', '--output=name'], { onOutput: onChange, signal });
}

async function get(
  { context, resources, namespace, selector, timeoutMs }: Listing,
  output: readonly string[],
  options?: KubectlOptions,
): Promise<string> {
  // kubectl would take the current context.
  if (context === '') throw new KubectlError('unknown-context', 'the name of the context is empty', 'Name one.');
  const args = [
    `--context=${context}`,
    'get',
    namespace ? `--namespace=${namespace}` : '--all-namespaces',
    ...(selector ? [`--selector=${selector}`] : []),
    ...output,
    '--',
    resources.join(','),
  ];
  return kubectl(args, `the context ${quote(context)}`, timeoutMs, options);
}

/** The names of the kubeconfig's contexts, sorted. It reads no credentials and calls no cluster. */
export async function listContexts(): Promise<string[]> {
  const names = await kubectl(['config', 'get-contexts', '--output=name'], 'the kubeconfig', LOCAL_TIMEOUT_MS);
  return names.split(/\r?\n/).filter(Boolean).sort();
}

/** Such as `v1.33.4-eks-1`. */
export async function serverVersion(context: string, timeoutMs: number): Promise<string> {
  const subject = `the context ${quote(context)}`;
  const output = await kubectl([`--context=${context}`, 'get', '--raw=/version'], subject, timeoutMs);
  const version = /"gitVersion":\s*"(v1\.\d+[^"]*)"/.exec(output)?.[1];
  if (version === undefined) throw new KubectlError('other', `kubectl gave no version for ${subject}`);
  return version;
}

function itemsOf(output: string): KubeObject[] | undefined {
  try {
    const { items } = JSON.parse(output) as { items?: KubeObject[] };
    return Array.isArray(items) ? items : undefined;
  } catch {
    // The parser's message quotes the output, which may hold a Secret.
    return undefined;
  }
}

interface KubectlOptions {
  readonly input?: string;
  /** What a refusal says is not allowed. @default list */
  readonly verb?: string;
  /** Makes it a watch: its output is not kept, and running out of time is no failure. */
  readonly onOutput?: () => void;
  /** Ends a watch. */
  readonly signal?: AbortSignal;
}

export async function kubectl(
  args: readonly string[],
  subject: string,
  timeoutMs: number,
  options: KubectlOptions = {},
): Promise<string> {
  const { isOk, stdout, stderr } = await runKubectl(args, subject, timeoutMs, options);
  if (!isOk) throw failureOf(stderr, subject, options.verb);
  return stdout;
}

/** Throws only if kubectl does not start or does not end. */
export function runKubectl(
  args: readonly string[],
  subject: string,
  timeoutMs: number,
  { input, onOutput, signal }: KubectlOptions = {},
): Promise<{ isOk: boolean; stdout: string; stderr: string }> {
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  return new Promise((resolve, reject) => {
    // With stdin closed, neither kubectl nor a credential plugin can ask a question.
    const child = spawn('kubectl', args, { env: process.env, windowsHide: true });
    child.stdin.on('error', () => {}).end(input);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => (onOutput ? onOutput() : stdout.push(chunk)));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    function giveUp(): void {
      child.kill('SIGKILL');
      // A credential plugin may outlive kubectl and hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
      if (onOutput) return;
      const message = `${subject} gave no answer within ${formatDuration(timeoutMs)}`;
      reject(new KubectlError('unreachable', message, 'Check that the cluster is up, and that you are logged in.'));
    }
    const timer = setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS));
    signal?.addEventListener('abort', giveUp);
    if (signal?.aborted) giveUp();
    child.on('error', (thrown) => {
      clearTimeout(timer);
      reject(
        codeOf(thrown) === 'ENOENT'
          ? new KubectlError('missing', 'kubectl is not installed', 'Install it, and make sure that it is on the PATH.')
          : new KubectlError('other', `kubectl could not be started: ${messageOf(thrown)}`),
      );
    });
    child.on('close', (status) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve({
        isOk: status === 0 || child.killed,
        stdout: Buffer.concat(stdout).toString(),
        stderr: Buffer.concat(stderr).toString(),
      });
    });
  });
}

/** The error for what kubectl said about `subject`. */
export function failureOf(stderr: string, subject: string, verb = 'list'): KubectlError {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '');
  // Lines of kubectl's log repeat the cause, once for each try.
  const plain = lines.filter((line) => !/^[EWI]\d{4} |^Warning:/.test(line));
  const said = (plain.length > 0 ? plain.slice(0, 3) : lines.slice(-1)).join(' ') || 'kubectl gave no reason';
  const found = KNOWN_FAILURES.find(([pattern]) => pattern.test(said));
  if (found === undefined) return new KubectlError('other', `kubectl failed for ${subject}: ${said}`);
  const [, reason, what, hint] = found;
  // For an unknown context, kubectl's own message would add nothing.
  const details = reason === 'unknown-context' ? '' : `: ${said}`;
  return new KubectlError(
    reason,
    `${subject} ${what.replace('list', verb)}${details}`,
    hint.replace('to list', `to ${verb}`),
  );
}
