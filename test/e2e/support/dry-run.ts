import { nodePortsOf } from '../../../lib/kubernetes/objects';
import type { Manifest } from './api-client';
import { startCluster } from './cluster';

export interface Verdict {
  readonly isAccepted: boolean;
  /** True when the refusal rests on what the cluster holds, such as a missing namespace, and not on the object. */
  readonly isAboutState: boolean;
  readonly message: string;
}

const AT_ONCE = 8;

/** A kind that is not served is refused, and so are the few objects on which the server drops the connection. */
function asRefusal(error: NodeJS.ErrnoException) {
  if (error.code !== 'ECONNRESET' && !error.message.includes('does not serve')) throw error;
  return { status: 500, body: { message: error.message } };
}

/** A real API server that says whether it would create objects. */
export async function startDryRunServer(version?: string) {
  const cluster = await startCluster({ version });
  // No controller runs to make it, and a Pod is not admitted without it.
  await cluster.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } });

  /** A dry run does not check that node ports are in range. */
  const needsRealRun = (object): boolean => nodePortsOf(object).some(([, port]) => port < 1 || port > 65535);

  async function verdictsOn(objects: readonly Manifest[]): Promise<Verdict[]> {
    const verdicts: Verdict[] = [];
    let next = 0;
    const work = async () => {
      for (let index = next++; index < objects.length; index = next++) {
        const answer = await cluster
          .apply(objects[index] as Manifest, { dryRun: !needsRealRun(objects[index]) })
          .catch(asRefusal);
        const { status, body } = answer;
        const message = String(body.message ?? status);
        verdicts[index] = { isAccepted: status < 300, isAboutState: [403, 404, 409].includes(status), message };
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    return verdicts;
  }
  return { verdictsOn, stop: () => cluster.stop() };
}
