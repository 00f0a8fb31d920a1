import { approvals, defineCommand, dryRun, EXIT, list, toggle } from '../../cli/command';
import { groupBy } from '../../core/data';
import { hasErrors } from '../../core/problem';
import { count } from '../../core/text';
import { printEdit } from '../../fleet/cli';
import * as commands from './index';

const discover = defineCommand({
  name: 'discover',
  summary: 'read clusters and instances from live sources, and synth',
  description: "Asks each source in the fleet's `discovery`, and writes data files of its own. Run it on a schedule.",
  parameters: {
    prune: toggle('--prune', 'remove what a source no longer lists'),
    sources: list('--source <name>', 'only this source (repeatable)'),
    admission: toggle('--admission', "instead, save each cluster's version, CRDs, policies and quotas for the checks"),
    ...approvals,
    dryRun,
  },
  examples: [
    { command: 'discover --dry-run', description: 'See what is new and what is gone' },
    { command: "discover --prune --allow-delete 'edge-*/**'", description: 'Let edge clusters come and go' },
    { command: 'discover --admission', description: 'Let the offline checks know what the clusters would refuse' },
  ],
  run: commands.discover,
  exitCode: (result) => (hasErrors(result.problems) ? EXIT.failed : EXIT.done),
  print(result, out): void {
    const { discovered } = result;
    const notes = discovered
      .filter(({ state, note }) => note !== undefined || state === 'gone')
      .map(({ id, state, note }) => `${state} ${id}${note ? `: ${note}` : ''}`);
    const states = discovered.map(({ state }) => state).sort();
    const tally = groupBy(states, (state) => state).map((same) => `${same.length} ${same[0]}`);
    notes.push(states.length === 0 ? 'Discovered nothing.' : `Discovered: ${tally.join(', ')}.`);
    const gone = states.filter((state) => state === 'gone').length;
    if (gone > 0) notes.push(`Run it with --prune to remove ${count(gone, 'file')} of what is gone.`);
    printEdit(result, out, notes);
  },
});

export const discoverCommands = [discover];
