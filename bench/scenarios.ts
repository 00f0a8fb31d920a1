import type { Contender } from './contender';
import { fleetUnderCdk8s, stockUnderCdk8s } from './contenders/cdk8s-cli';
import { checkOfChartsWithSecret, fleetOfCharts } from './contenders/charts';
import { planOfTemplateChange, synthOfOneCluster, unchangedCheck, unchangedSynth } from './contenders/commands';
import { addOne, removeOne, setOne } from './contenders/edits';
import {
  fleetFromCsv,
  fleetFromInstanceFiles,
  fleetFromJson,
  fleetFromTypeScript,
  fleetFromYaml,
} from './contenders/fleet';
import { helm, helmForEachInstance } from './contenders/helm';
import { historyOfFleet } from './contenders/history';
import { kustomize } from './contenders/kustomize';
import { interpolation, stockCdk8s } from './contenders/node-programs';
import { fleetOfPeers } from './contenders/peers';
import { fleetOnOneRelease, fleetOnThreeReleases } from './contenders/releases';
import { fleetWithRoutes } from './contenders/routes';
import { watchOneRow } from './contenders/watch';
import { memory, type Row, speedUp, timeRatio } from './rows';
import type { Timing } from './run-timings';

type Sized = (contender: Contender) => Timing;

/** The rows of each scenario, by its name. `size` replaces the 10,000 instances, and shrinks the other fleets too. */
export function createScenarios(size?: number): Record<string, readonly Row[]> {
  const instances = size ?? 10_000;
  const clusters = Math.max(2, Math.ceil(instances / 100));
  const growth = size === undefined ? 10 : 2;
  const peerClusters = size === undefined ? 250 : 10;

  const usual: Sized = (contender) => ({ contender, instances, clusters });
  /** A hundred instances on each cluster. */
  const upTo = (most: number): Sized => {
    const count = Math.min(most, instances);
    return (contender) => ({ contender, instances: count, clusters: Math.ceil(count / 100) });
  };
  const [small, medium, charts] = [upTo(100), upTo(1000), upTo(size === undefined ? 200 : 10)];
  const spread: Sized = (contender) => ({ ...charts(contender), clusters: charts(contender).instances });
  const once = (timing: Timing): Timing => ({ ...timing, isTimedOnce: true });
  const peers = (count: number): Timing => ({ contender: fleetOfPeers, instances: count, clusters: count });

  const synth = usual(fleetFromCsv);
  const large = once({ ...synth, instances: instances * growth, clusters: clusters * growth });
  const againstSynth = (contenders: readonly Contender[], atMost?: number): Row[] =>
    contenders.map((contender) => timeRatio(usual(contender), synth, atMost));
  const noting = (note: string, row: Row): Row => ({ ...row, name: `${row.name}; ${note}` });
  return {
    synth: [speedUp(synth, usual(helm), 4), memory(synth, 500)],
    medium: [timeRatio(medium(fleetFromCsv), medium(helm), 1)],
    small: [timeRatio(small(fleetFromCsv), small(helm), 2)],
    unchanged: againstSynth([unchangedCheck, unchangedSynth], 1).map((row) => noting('no file touched', row)),
    edits: againstSynth([addOne, setOne, removeOne], 1 / 3),
    watch: againstSynth([watchOneRow], 1 / 10),
    large: [timeRatio(large, synth, 11), memory(large, 1000)],
    charts: [charts, spread].map((sized) => timeRatio(sized(fleetOfCharts), charts(helmForEachInstance), 1)),
    'chart-secrets': [noting('no chart rendered', timeRatio(charts(checkOfChartsWithSecret), charts(fleetOfCharts)))],
    history: againstSynth([historyOfFleet], 1),
    // Four times the output, with the tenth of slack that `large` has.
    peers: [timeRatio(peers(peerClusters * 4), peers(peerClusters), 4.4)],

    // These have no target.
    'cdk8s-synth': [
      timeRatio(usual(fleetUnderCdk8s), once(usual(stockUnderCdk8s))),
      timeRatio(small(fleetUnderCdk8s), small(stockUnderCdk8s)),
    ],
    rivals: [
      timeRatio(synth, usual(interpolation)),
      ...[stockCdk8s, kustomize].map((rival) => speedUp(medium(fleetFromCsv), once(medium(rival)))),
    ],
    lists: againstSynth([fleetFromTypeScript, fleetFromJson, fleetFromYaml, fleetFromInstanceFiles]),
    'one-cluster': [timeRatio({ ...synth, clusters: 1 }, synth)],
    narrowed: againstSynth([synthOfOneCluster]),
    routes: againstSynth([fleetWithRoutes]),
    plan: againstSynth([planOfTemplateChange]),
    releases: [timeRatio(usual(fleetOnThreeReleases), usual(fleetOnOneRelease))],
  };
}
