import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import pMap from 'p-map';
import { groupBy, toJson } from '../core/data';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import { failureOf, runKubectl, serverVersion } from './kubectl';

export interface DryRun {
  readonly context: string;
  readonly objects: readonly KubeObject[];
  /** The engine's own, or else the fields that a change removes would stay, and clash with the new ones. */
  readonly fieldManager: string;
  readonly timeoutMs: number;
}

const BATCH = 100;
const AT_ONCE = 4;
/** The server never judged the object. A webhook that is down, though, refuses the engine too. */
const NO_ANSWER =
  /^(?!.*calling webhook).*(Unable to connect|connection .*refused|dial tcp|i\/o timeout|\(Timeout\)|deadline exceeded|ServiceUnavailable|TooManyRequests|Unauthorized|must be logged in)/s;
const NO_RIGHT = /cannot (patch|create|get) resource|attempting to grant RBAC/;

/** Sends objects as a server-side apply that changes nothing. It throws unless the server judged each one. */
export async function dryRunApply(run: DryRun): Promise<{ refusals: Map<KubeObject, string>; warnings: string[] }> {
  const { context, objects, fieldManager, timeoutMs } = run;
  const subject = `the context ${quote(context)}`;
  // kubectl tries each object in turn, even on a cluster that is down.
  await serverVersion(context, timeoutMs);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-'));
  const warnings = new Set<string>();
  const refusals = new Map<KubeObject, string>();
  let files = 0;

  async function send(items: readonly KubeObject[]): Promise<void> {
    const file = path.join(folder, `${files++}.json`);
    fs.writeFileSync(file, toJson({ apiVersion: 'v1', kind: 'List', items }));
    const flags = ['--server-side', '--dry-run=server', '--force-conflicts', `--field-manager=${fieldManager}`];
    const args = [`--context=${context}`, 'apply', ...flags, '--output=name', `--filename=${file}`];
    const { isOk, stdout, stderr } = await runKubectl(args, subject, timeoutMs);
    const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '' && !/^[EWI]\d{4} /.test(line));
    for (const line of lines) if (line.startsWith('Warning: ')) warnings.add(line.slice('Warning: '.length));
    if (isOk) return;
    const said = lines
      .filter((line) => !line.startsWith('Warning: '))
      .join(' ')
      .replaceAll(file, 'the manifest');
    if (NO_RIGHT.test(said)) {
      fail(`${subject} may not apply them: ${said.slice(0, 300)}`, {
        hint: 'A dry run needs the rights of a real apply.',
      });
    }
    if (said === '' || NO_ANSWER.test(said)) throw failureOf(stderr, subject);
    if (items.length === 1) {
      refusals.set(items[0] as KubeObject, said.replace(/^(?:Error from server(?: \(\w+\))?|error): /, ''));
      return;
    }
    // kubectl does not say which error is whose, so what it did not list as accepted is sent again, alone.
    const accepted = stdout.split(/\r?\n/);
    const doubtful = groupBy(items, nameOf).filter(
      (same) => accepted.filter((line) => line === nameOf(same[0] as KubeObject)).length < same.length,
    );
    if (doubtful.length === 0) throw failureOf(stderr, subject);
    await pMap(doubtful.flat(), (item) => send([item]), { concurrency: AT_ONCE });
  }

  try {
    for (let start = 0; start < objects.length; start += BATCH) await send(objects.slice(start, start + BATCH));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
  return { refusals, warnings: [...warnings].sort() };
}

/** As `--output=name` prints it. */
function nameOf(object: KubeObject): string {
  return `${groupKindOf(object).toLowerCase()}/${object.metadata.name}`;
}
