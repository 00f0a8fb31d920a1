import { formatDuration } from '../core/duration';
import { codeOf, messageOf } from '../core/errors';
import { quote } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { failureOf, KubectlError } from './kubectl-errors';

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

const LOCAL_TIMEOUT_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lists objects with one kubectl process. A listing that fails in part fails whole. */
export async function listObjects(listing: Listing): Promise<KubeObject[]> {
  const { context, resources, namespace, selector, managedFields, timeoutMs } = listing;
  const subject = `the context ${quote(context)}`;
  // kubectl would take the current context.
  if (context === '') throw new KubectlError('unknown-context', 'the name of the context is empty', 'Name one.');
  const args = [
    `--context=${context}`,
    'get',
    namespace ? `--namespace=${namespace}` : '--all-namespaces',
    ...(selector ? [`--selector=${selector}`] : []),
    ...(managedFields ? ['--show-managed-fields'] : []),
    '--output=json',
    '--',
    resources.join(','),
  ];
  const items = itemsOf(await kubectl(args, subject, timeoutMs));
  if (items === undefined) throw new KubectlError('other', `kubectl gave no list of objects for ${subject}`);
  return items;
}

/** The names of the kubeconfig's contexts, sorted. It reads no credentials and calls no cluster. */
export async function listContexts(): Promise<string[]> {
  const names = await kubectl(['config', 'get-contexts', '--output=name'], 'the kubeconfig', LOCAL_TIMEOUT_MS);
  return names.split(/\r?\n/).filter(Boolean).sort();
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

function kubectl(args: readonly string[], subject: string, timeoutMs: number): Promise<string> {
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  return new Promise((resolve, reject) => {
    // With no stdin, neither kubectl nor a credential plugin can ask a question.
    const child = spawn('kubectl', args, { env: process.env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    function giveUp(): void {
      child.kill('SIGKILL');
      // A credential plugin may outlive kubectl and hold these open.
      child.stdout.destroy();
      child.stderr.destroy();
      const message = `${subject} gave no answer within ${formatDuration(timeoutMs)}`;
      reject(new KubectlError('unreachable', message, 'Check that the cluster is up, and that you are logged in.'));
    }
    const timer = setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS));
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
      if (status === 0) resolve(Buffer.concat(stdout).toString());
      else reject(failureOf(Buffer.concat(stderr).toString(), subject));
    });
  });
}
