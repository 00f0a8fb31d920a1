import { FleetError } from '../core/errors';
import { error } from '../core/problem';

export type KubectlFault = 'missing' | 'unknown-context' | 'unreachable' | 'forbidden' | 'not-served' | 'other';

export class KubectlError extends FleetError {
  constructor(
    readonly fault: KubectlFault,
    message: string,
    hint?: string,
  ) {
    super([error(message, { hint })]);
  }
}

/** The first that matches counts. */
const FAULTS: readonly (readonly [RegExp, KubectlFault, string, string])[] = [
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

/** The error for what kubectl said about `subject`. */
export function failureOf(stderr: string, subject: string): KubectlError {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '');
  // Lines of kubectl's log repeat the cause, once for each try.
  const plain = lines.filter((line) => !/^[EWI]\d{4} |^Warning:/.test(line));
  const said = (plain.length > 0 ? plain.slice(0, 3) : lines.slice(-1)).join(' ') || 'kubectl gave no reason';
  const found = FAULTS.find(([pattern]) => pattern.test(said));
  if (found === undefined) return new KubectlError('other', `kubectl failed for ${subject}: ${said}`);
  const [, fault, what, hint] = found;
  // Of an unknown context kubectl says the same again, in other words.
  return new KubectlError(
    fault,
    fault === 'unknown-context' ? `${subject} ${what}` : `${subject} ${what}: ${said}`,
    hint,
  );
}
