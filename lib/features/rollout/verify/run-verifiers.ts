import type { Verification, Verifier, VerifyContext } from '../../../config/verify';
import { isMap } from '../../../core/data';
import { formatDuration } from '../../../core/duration';
import { messageOf } from '../../../core/errors';
import { nodeOf } from '../../../core/schema-node';
import type { PlacedInstance, ResolvedFleet } from '../../../resolve/model';
import { redact } from '../../../secrets/redact';
import { hideSecrets, secretTexts } from '../../../secrets/values';

export interface Question extends Omit<VerifyContext, 'instances' | 'signal'> {
  readonly instances: readonly PlacedInstance[];
  readonly timeoutMs: number;
}

/** Runs a wave's `verify` list side by side. It never throws, and each message is safe to print and to commit. */
export async function runVerifiers(
  verifiers: readonly Verifier[],
  fleet: ResolvedFleet,
  { timeoutMs, ...question }: Question,
): Promise<Required<Verification>[]> {
  if (verifiers.length === 0) return [];
  const ids = new Set(question.instances.map(({ id }) => id));
  const instances = fleet.view.instances(question.template).filter(({ id }) => ids.has(id));
  const secrets = question.instances.flatMap((placed) => {
    const instance = fleet.resolveInstance(placed, []);
    return instance ? secretTexts(nodeOf(instance.template.values), instance.values) : [];
  });
  return Promise.all(
    verifiers.map(async (verifier, index) => {
      const { passed, message } = await answerOf(verifier, { ...question, instances }, timeoutMs);
      const said = message ?? (passed === undefined ? 'it has no answer yet' : passed ? 'it passed' : 'it failed');
      return { passed, message: `${verifier.name || `verify[${index}]`}: ${redact(hideSecrets(said, secrets))}` };
    }),
  );
}

async function answerOf(
  verifier: Verifier,
  context: Omit<VerifyContext, 'signal'>,
  timeoutMs: number,
): Promise<Verification> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  // Unlike that of `AbortSignal.timeout`, this timer keeps Node running while a promise never settles.
  const late = new Promise<Verification>((resolve) => {
    const message = `it did not answer within ${formatDuration(timeoutMs)}`;
    timer = setTimeout(resolve, timeoutMs, { passed: undefined, message });
  });
  try {
    return toVerification(await Promise.race([verifier({ ...context, signal: controller.signal }), late]));
  } catch (thrown) {
    // A lost connection throws too, and says nothing about the release.
    return { passed: undefined, message: `it threw: ${messageOf(thrown)}` };
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

function toVerification(answer: unknown): Verification {
  if (typeof answer === 'boolean') return { passed: answer };
  if (!isMap(answer) || !('passed' in answer)) return { passed: undefined, message: 'it gave neither true nor false' };
  const { passed, message } = answer;
  return {
    passed: typeof passed === 'boolean' ? passed : undefined,
    message: typeof message === 'string' ? message : undefined,
  };
}
