import { FleetError } from '../core/errors';
import { error } from '../core/problem';
import { loadProject } from '../project/load-project';
import type { Project } from '../project/project';
import { type RunOptions, type SynthResult, synthProject } from './synth';

type Synthesized = Omit<SynthResult, 'dryRun'>;
type Ids = Pick<SynthResult, 'added' | 'changed' | 'removed'>;

/**
 * Follows a saved edit whose files the project's code reads for itself, and so saw as they were before. It gives what
 * both synths did. Hold the lock.
 */
export async function synthAgain(project: Project, first: Synthesized, options: RunOptions): Promise<Synthesized> {
  try {
    const loaded = await loadProject(project.code?.folder);
    const second = synthProject({ ...loaded, leftAlone: project.leftAlone }, options);
    const lines = new Set([first, second].flatMap(({ trailer }) => trailer?.split('\n') ?? []));
    const trailer = lines.size > 0 ? { trailer: [...lines].join('\n') } : {};
    return { ...second, ...joinIds(first, second), shared: joinIds(first.shared, second.shared), ...trailer };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    const trailer = first.trailer ? ` The edit's own commit needs: ${first.trailer.replaceAll('\n', '; ')}` : '';
    const notice = error('the edit is saved, but dist/ is out of date for the code that reads the edited file', {
      hint: `Fix what follows or undo the edit, and run "cdk8s-fleet synth".${trailer}`,
    });
    throw new FleetError([notice, ...thrown.problems], { refused: thrown.refused, cause: thrown });
  }
}

function joinIds(first: Ids, second: Ids): Ids {
  const join = (key: keyof Ids): string[] => [...new Set([...first[key], ...second[key]])].sort();
  const [added, removed] = [join('added'), join('removed')];
  const others = new Set([...added, ...removed]);
  return { added, changed: join('changed').filter((id) => !others.has(id)), removed };
}
