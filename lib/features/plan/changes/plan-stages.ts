import { compareText } from '../../../core/data';
import type { ResolvedInstance } from '../../../resolve/model';
import type { PlanIgnoredValues, PlanStage } from '../model';

type Tally = { -readonly [Key in keyof PlanStage]: PlanStage[Key] };

/** Counts the instances on each release and wave, and collects the values that their release ignores. */
export class StageTally {
  private readonly tallies = new Map<string, { readonly rank: number; readonly stage: Tally }>();
  private readonly ignored = new Map<string, PlanIgnoredValues & { readonly instances: string[] }>();

  add({ id, stage, ignoredValues }: ResolvedInstance, isChanged: boolean): void {
    const { wave, release, isHeld, rollout } = stage;
    if (release === undefined) return;
    const template = rollout.template.name;
    const key = `${template} ${wave} ${isHeld} ${release}`;
    let tally = this.tallies.get(key);
    if (tally === undefined) {
      const place = { template, ...(wave !== undefined && { wave }), release, ...(isHeld && { held: true as const }) };
      const rank = rollout.waves.findIndex(({ name }) => name === wave);
      tally = { rank, stage: { ...place, instances: 0, changed: 0 } };
      this.tallies.set(key, tally);
    }
    tally.stage.instances++;
    if (isChanged) tally.stage.changed++;

    if (ignoredValues.length === 0) return;
    const keys = [...ignoredValues].sort();
    const ignoredKey = JSON.stringify([template, release, keys]);
    const entry = this.ignored.get(ignoredKey) ?? { template, release, keys, instances: [] };
    entry.instances.push(id);
    this.ignored.set(ignoredKey, entry);
  }

  /** By template, in the order of its waves. */
  stages(): PlanStage[] {
    const byKey = [...this.tallies].sort(([a], [b]) => compareText(a, b)).map(([, tally]) => tally);
    byKey.sort((a, b) => compareText(a.stage.template, b.stage.template) || a.rank - b.rank);
    return byKey.map(({ stage }) => stage);
  }

  ignoredValues(): PlanIgnoredValues[] {
    return [...this.ignored].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  }
}
