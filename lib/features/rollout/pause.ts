import { fail } from '../../core/errors';
import { formatTimestamp } from '../../core/time';
import { changeSources, type Draft, type EditResult } from '../../fleet/change-sources';
import type { CommandOptions } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import type { Pause } from '../../resolve/rollout/model';
import { findRollout, readFleetPause, saveFleetPause, saveRollout } from './rollout-file';

export interface ResumeOptions extends CommandOptions {
  /** @default the whole fleet, whose pause is apart from those of single templates */
  readonly template?: string;
  /** Says what would change, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface PauseOptions extends ResumeOptions {
  /** Recorded, and shown to whoever tries to promote. */
  readonly reason: string;
}

export interface PauseResult extends EditResult {
  /** Absent for the whole fleet. */
  readonly template?: string;
  /** The pauses that are in force afterwards. The whole fleet's has no `template`. */
  readonly paused: readonly { readonly template?: string; readonly since?: string; readonly reason: string }[];
}

export async function pause(options: PauseOptions): Promise<PauseResult> {
  const reason = options.reason?.trim();
  if (!reason) fail('a pause needs a --reason', { hint: 'Say why: whoever tries to promote will read it.' });
  return setPause(options, (old, now) => ({ since: old?.since ?? formatTimestamp(now), reason }));
}

export async function resume(options: ResumeOptions = {}): Promise<PauseResult> {
  return setPause(options, () => undefined);
}

type Update = (old: Pause | undefined, now: Date) => Pause | undefined;

/** It renders nothing, so that no error elsewhere in the fleet can keep anyone from stopping a rollout. */
function setPause(options: ResumeOptions, update: Update): Promise<PauseResult> {
  const { template } = options;
  return changeSources(options, (draft) => {
    if (template === undefined) saveFleetPause(draft, update(readFleetPause(draft.project), draft.now));
    else pauseTemplate(draft, template, update);
    const ofFleet = readFleetPause(draft.edited());
    const ofTemplates = [...resolveProject(draft.edited(), draft).rollouts].flatMap(([name, { state }]) =>
      state?.paused ? [{ template: name, ...state.paused }] : [],
    );
    return { details: { template, paused: [...(ofFleet ? [ofFleet] : []), ...ofTemplates] }, isSourcesOnly: true };
  });
}

function pauseTemplate(draft: Draft, template: string, update: Update): void {
  const { state } = findRollout(resolveProject(draft.project, draft), template);
  const paused = update(state?.paused, draft.now);
  if (state !== undefined) saveRollout(draft, { template, state }, { ...state, paused });
  else if (paused !== undefined) {
    fail(`the template "${template}" has no release, so it has no rollout to pause`, {
      hint: `Run "cdk8s-fleet release ${template}" first, or pause the whole fleet.`,
    });
  }
}
