import { isDeepStrictEqual } from 'node:util';
import { ChartPass } from '../constructs/helm/chart-pass';
import { hasErrors, type Problem } from '../core/problem';
import { renderInstance } from '../render/render-instance';
import type { RenderRun } from '../render/render-run';
import type { PlacedInstance } from '../resolve/model';

/**
 * Whether an instance's result depends on what was rendered before it, as with a counter or a set of taken names.
 * One that `wasValid` before shows that by failing, too.
 */
export function keepsState(placed: PlacedInstance, run: RenderRun, wasValid: boolean): boolean {
  const attempt = (): { objects: unknown; hasFailed: boolean } => {
    const problems: Problem[] = [];
    const charts = new ChartPass([], false);
    const instance = run.fleet.resolveInstance(placed, problems);
    const objects = instance && renderInstance(instance, run, problems, charts)?.objects;
    return { objects, hasFailed: hasErrors(problems) && charts.missing.length === 0 };
  };
  const first = attempt();
  return (wasValid && first.hasFailed) || !isDeepStrictEqual(first, attempt());
}
