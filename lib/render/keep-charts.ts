import type { ChartPass } from '../constructs/helm/chart-pass';
import type { ChartStore } from '../constructs/helm/chart-store';
import type { ChartRequest } from '../constructs/helm/request';
import { type Problem, warning } from '../core/problem';
import { objectName } from '../kubernetes/objects';
import { clearTextFields, isAllowedInClear } from '../secrets/objects';
import { type MarkedValue, type StandIns, tryStandIns } from '../secrets/stand-ins';
import { HIDDEN, textsOf } from '../secrets/texts';

/** A render of an instance that has all its charts. */
interface ChartedRender {
  /** It holds the charts of the renders with stand-ins too. */
  readonly pass: ChartPass;
  /** What the render with the real values asked for. */
  readonly asked: readonly ChartRequest[];
  /** The marked values that it could read, its own and those of other instances. */
  readonly marked: readonly MarkedValue[];
  readonly allowPlainSecrets: boolean | readonly string[] | undefined;
  /** Renders it with other values, and says whether that worked. It is absent if the real render failed. */
  readonly probe: ((standIns: StandIns, pass: ChartPass) => boolean) | undefined;
}

/** Marks each chart of a render for the committed cache, or else for the local one. It warns of the latter. */
export function keepCharts(store: ChartStore, render: ChartedRender): Problem[] {
  const { pass, asked, marked, allowPlainSecrets } = render;
  const probes = probesOf(render);
  const texts = textsOf(marked);
  const isSameInProbes = (chart: ChartRequest, key: 'entry' | 'releaseName'): boolean =>
    probes?.every((others) => others.some((other) => other[key] === chart[key])) ?? false;
  // Code that keeps a value from an earlier render never sees the stand-in.
  const isFreeOfMarked = (chart: ChartRequest): boolean =>
    isSameInProbes(chart, 'entry') && !texts.some((text) => chart.values.includes(text));

  const reasonAgainst = (request: ChartRequest): string | undefined => {
    const outcome = store.outcomeOf(request);
    // A Secret that is committed in `dist/` as it is loses nothing by being in the cache too.
    const secret = ('objects' in outcome ? outcome.objects : []).find(
      (object) => clearTextFields(object).length > 0 && !isAllowedInClear(object, allowPlainSecrets),
    );
    return secret && `${objectName(secret)} holds data`;
  };

  return [...pass.needed].flatMap(([entry, requests]) => {
    const chart = asked.find((one) => one.entry === entry);
    const isFree = chart !== undefined && isFreeOfMarked(chart);
    const reasons = requests.map((request) => {
      const reason = isFree ? reasonAgainst(request) : 'it may be made from a secret or hidden value';
      store.keep(request, { isLocal: reason !== undefined });
      return reason;
    });
    const reason = reasons.at(-1);
    if (chart === undefined || reason === undefined || !store.hasCache) return [];
    const name = isSameInProbes(chart, 'releaseName') ? chart.releaseName : HIDDEN;
    return warning(`the release "${name}" is left out of .fleet/helm/, so every run needs helm: ${reason}`, {
      hint: 'To have it cached, point the chart to a Secret that is made elsewhere.',
    });
  });
}

/** What renders with stand-ins ask for. Nothing comes back if some marked value cannot be traced. No probe runs helm. */
function probesOf({ pass, marked, probe }: ChartedRender): (readonly ChartRequest[])[] | undefined {
  if (marked.length === 0) return [];
  if (probe === undefined) return undefined;
  const probes: (readonly ChartRequest[])[] = [];
  const untried = tryStandIns(marked, (standIns) => {
    const other = pass.withoutHelm();
    // A template may well fail on a chart that has no objects yet.
    const isTaken = probe(standIns, other) || other.missing.length > 0;
    if (isTaken) probes.push(other.asked);
    return isTaken;
  });
  return untried.length === 0 ? probes : undefined;
}
