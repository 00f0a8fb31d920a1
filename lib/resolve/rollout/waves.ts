import type { Wave } from '../../config/wave';
import type { StringMap } from '../../core/data';
import { sha256 } from '../../core/digest';
import { parseDuration } from '../../core/duration';
import { matches } from '../../kubernetes/selector';
import type { Inspection } from '../findings';
import type { ResolvedWave } from './model';

const KEYS = ['name', 'where', 'percent', 'follow', 'soak'];

/** Stands in where no waves are defined. */
export const ONLY_WAVE: ResolvedWave = { name: 'all', selector: [], percent: 100, followsHead: false, soakMs: 0 };

export function readWaves(waves: readonly Wave[] | undefined, inspect: Inspection): ResolvedWave[] {
  const resolved: ResolvedWave[] = [];
  inspect
    .list(['waves'], waves, () => true, 'a wave')
    .forEach((wave, index) => {
      const { name, where, percent, follow, soak } = wave;
      const at = (key: string): (string | number)[] => ['waves', index, key];
      inspect.keys(['waves', index], wave, KEYS);
      inspect.name(at('name'), name);
      const isPercent = typeof percent === 'number' && percent >= 0 && percent <= 100;
      inspect.expect(at('percent'), percent, isPercent, 'a number from 0 to 100');
      inspect.oneOf(at('follow'), follow, ['head']);
      const soakMs = typeof soak === 'string' ? parseDuration(soak) : undefined;
      inspect.expect(at('soak'), soak, soakMs !== undefined, "a duration such as '30m' or '4h'");
      if (resolved.some((other) => other.name === name)) {
        inspect.error(at('name'), `there are two waves named "${name}"`, 'Rename one of them.');
      }
      if (follow === 'head' && resolved.some((other) => !other.followsHead)) {
        inspect.error(
          at('follow'),
          'this wave would get a change before the one ahead of it',
          'Put the waves that follow the head first.',
        );
      }
      const selector = inspect.selector(at('where'), where) ?? [];
      resolved.push({ name, selector, percent: percent ?? 100, followsHead: follow === 'head', soakMs: soakMs ?? 0 });
    });
  return resolved;
}

export function waveOf(
  waves: readonly ResolvedWave[],
  instance: { readonly template: string; readonly name: string },
  clusterLabels: StringMap,
  labels: StringMap,
): ResolvedWave | undefined {
  return waves.find(
    ({ selector, percent }) =>
      matches(selector, clusterLabels, labels) &&
      (percent === 100 || percentileOf(instance.template, instance.name) < percent),
  );
}

/** From 0 up to 100. It can never change, since instances would move between waves. */
export function percentileOf(template: string, name: string): number {
  return (sha256(`${template}/${name}`).readUInt32BE(0) / 2 ** 32) * 100;
}
