import type { CelValue } from '@bufbuild/cel';
import { compile, type Variables } from './index';

/** What a CRD's rule or a policy's validation says when it does not hold. */
interface Messages {
  readonly message?: string;
  readonly messageExpression?: string;
}

/** The message that the server gives for a result other than true, or nothing if the rule has none. */
export function messageFor(
  { message, messageExpression }: Messages,
  result: CelValue | Error,
  variables: Variables,
): string | undefined {
  if (result !== false) {
    const cause = result instanceof Error ? result.message : 'the result is neither true nor false';
    return `the rule ${message ? `"${oneLine(message)}" ` : ''}ends in an error: ${cause}`;
  }
  const computed = messageExpression ? compile(messageExpression).run(variables) : undefined;
  const isUsable = typeof computed === 'string' && computed.trim() !== '' && !computed.includes('\n');
  return isUsable ? computed.trim() : message?.trim() || undefined;
}

export function oneLine(expression: string): string {
  return expression.trim().replace(/\s+/g, ' ');
}
