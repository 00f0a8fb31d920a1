import { approvals, caFile, defineCommand, EXIT, list, optional, toggle } from '../../cli/command';
import { count } from '../../core/text';
import * as commands from './index';

const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

const reconcile = defineCommand({
  name: 'reconcile',
  summary: 'fetch, expire, discover, promote, commit, push and publish',
  description:
    "Works on the remote's branch in a checkout of its own, so your files and branches stay as they are. It never forces a push, and approves nothing that you have not. One pass exits with 1 if a task failed, and with 3 if the gate refused one. The other tasks are done all the same.",
  parameters: {
    watch: toggle('--watch', 'keep running, and react to watched objects and deadlines at once'),
    branch: optional('--branch <name>', "the remote's branch (default: its default branch)"),
    skip: list('--skip <step>', 'leave out expire, discover, promote, publish or record (repeatable)'),
    interval: optional('--interval <duration>', 'with --watch: how often to fetch and to poll (default 1m)'),
    listen: optional('--listen <address>', 'with --watch: serve health and metrics on this port, or host:port'),
    timeout: optional('--timeout <duration>', 'how long one task may take (default 10m)'),
    ...approvals,
    sign: toggle('--sign', 'sign each published artifact with cosign'),
    key: optional('--key <key>', "with --sign: cosign's key file or KMS address (default: keyless)"),
    caFile,
  },
  examples: [
    { command: 'reconcile', description: 'Do one pass, as a scheduled job does' },
    { command: 'reconcile --watch --listen 9090', description: 'Keep running, with health and metrics on loopback' },
    { command: "reconcile --allow-delete 'edge-*/**'", description: 'Let edge clusters come and go' },
  ],
  async run({ skip, ...input }, { messages }) {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    // Once only, so that a second Ctrl-C ends the process at once.
    for (const signal of SIGNALS) process.once(signal, abort);
    try {
      return await commands.reconcile({
        ...input,
        skip: skip as readonly commands.ReconcileStep[] | undefined,
        signal: stop.signal,
        onEvent({ time, task, message, problems = [] }): void {
          messages.line(['dim', time], ` ${task}: ${message}`);
          // One pass reports them at its end.
          if (input.watch) messages.problems(problems);
        },
      });
    } finally {
      for (const signal of SIGNALS) process.off(signal, abort);
    }
  },
  exitCode({ tasks }, { watch }) {
    const states = watch ? [] : tasks.map(({ state }) => state);
    return states.includes('failed') ? EXIT.failed : states.includes('refused') ? EXIT.refused : EXIT.done;
  },
  print({ tasks }, out, { watch }): void {
    if (watch) return;
    const faults = tasks.filter(({ state }) => state === 'failed' || state === 'refused').map(({ task }) => task);
    const commits = count(tasks.filter(({ commit }) => commit).length, 'commit');
    out.line(`Pushed ${commits}.`, faults.length > 0 ? ` Not done: ${faults.join(', ')}.` : '');
  },
});

export const reconcileCommands = [reconcile];
