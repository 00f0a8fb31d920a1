import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { waitFor } from './servers';
import { REPO_ROOT } from './tools';

export type Reconciler = Awaited<ReturnType<typeof startReconciler>>;

/** `reconcile --watch` as a process, with its metrics on a free loopback port. */
export async function startReconciler(cwd: string, env: NodeJS.ProcessEnv, args: readonly string[] = []) {
  const command = [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), 'reconcile', '--watch', '--listen=0', ...args];
  const child = spawn(process.execPath, command, { cwd, env: { ...process.env, ...env }, stdio: 'pipe' });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    log += text;
  });
  // Its workers hold the same pipe, so this also waits until they have ended.
  const closed = once(child, 'close');
  const said = async (pattern: RegExp): Promise<RegExpExecArray> =>
    waitFor(String(pattern), async () => pattern.exec(log), 60_000).catch((error) => {
      throw new Error(`${error.message}\n${log}`);
    });
  const [url] = await said(/http:\/\/127\.0\.0\.1:\d+/);
  return {
    url,
    log: () => log,
    said,
    /** The samples, by their names with labels, and without `cdk8s_fleet_`. */
    async metrics(): Promise<Record<string, number>> {
      const text = await (await fetch(`${url}/metrics`)).text();
      return Object.fromEntries(
        [...text.matchAll(/^cdk8s_fleet_(.+) (\S+)$/gm)].map(([, key, it]) => [key, Number(it)]),
      );
    },
    /** Gives the exit code. */
    async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
      child.kill(signal);
      return (await closed)[0];
    },
  };
}
