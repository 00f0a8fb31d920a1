import type { Contender } from './contender';
import { planOfTemplateChange, synthOfOneCluster, unchangedCheck, unchangedSynth } from './contenders/commands';
import {
  fleetFromCsv,
  fleetFromInstanceFiles,
  fleetFromJson,
  fleetFromTypeScript,
  fleetFromYaml,
  fleetWithoutChecks,
} from './contenders/fleet';
import { helm } from './contenders/helm';
import { kustomize } from './contenders/kustomize';
import { interpolation, stockCdk8s } from './contenders/node-programs';
import { fleetOfPeers } from './contenders/peers';
import { fleetOnOneRelease, fleetOnThreeReleases } from './contenders/releases';
import { fleetWithRoutes, fleetWithUncheckedRoutes } from './contenders/routes';
import { memory, type Row, speedUp, timeRatio } from './rows';
import type { Timing } from './run-timings';

/** The rows of each scenario, by its name. `size` replaces the 10,000 instances, and shrinks the other fleets too. */
export function createScenarios(size?: number): Record<string, readonly Row[]> {
  const instances = size ?? 10_000;
  const clusters = Math.max(2, Math.ceil(instances / 100));
  const growth = size === undefined ? 10 : 2;
  const peerClusters = size === undefined ? 250 : 10;

  const usual = (contender: Contender): Timing => ({ contender, instances, clusters });
  const slow = (contender: Contender): Timing => ({ ...usual(contender), isTimedOnce: true });
  const small = (contender: Contender): Timing => ({ contender, instances: Math.min(100, instances), clusters: 1 });
  const peers = (count: number): Timing => ({ contender: fleetOfPeers, instances: count, clusters: count });
  const againstRivals = (ours: Timing): Row[] => [
    speedUp(ours, usual(helm), 3),
    speedUp(ours, slow(stockCdk8s), 10),
    speedUp(ours, slow(kustomize), 30),
    memory(ours, 400),
  ];

  const synth = usual(fleetFromTypeScript);
  const large = { ...slow(fleetFromTypeScript), instances: instances * growth, clusters: clusters * growth };
  const untouched = (row: Row): Row => ({ ...row, name: `${row.name}; no file touched` });
  return {
    typescript: againstRivals(synth),
    csv: againstRivals(usual(fleetFromCsv)),
    json: againstRivals(usual(fleetFromJson)),
    yaml: [speedUp(usual(fleetFromYaml), usual(helm), 2), timeRatio(usual(fleetFromYaml), usual(fleetFromCsv))],
    small: [
      timeRatio(small(fleetFromTypeScript), small(stockCdk8s), 1),
      timeRatio(small(fleetFromTypeScript), small(helm)),
    ],
    large: [timeRatio(large, synth, 11), memory(large, 1000)],
    'one-cluster': [timeRatio({ ...synth, clusters: 1 }, synth, 1.5)],
    'instance-files': [timeRatio(usual(fleetFromInstanceFiles), usual(fleetFromYaml), 1.5)],
    // Four times the output, with the tenth of slack that `large` has.
    peers: [timeRatio(peers(peerClusters * 4), peers(peerClusters), 4.4)],
    narrowed: [timeRatio(usual(synthOfOneCluster), synth, 1 / 3)],
    unchanged: [unchangedCheck, unchangedSynth].map((it) => untouched(timeRatio(usual(it), synth, 1))),
    floor: [timeRatio(synth, usual(interpolation))],
    checks: [timeRatio(synth, usual(fleetWithoutChecks), 1.3)],
    routes: [timeRatio(usual(fleetWithRoutes), usual(fleetWithUncheckedRoutes), 2)],
    plan: [timeRatio(usual(planOfTemplateChange), synth, 2)],
    releases: [timeRatio(usual(fleetOnThreeReleases), usual(fleetOnOneRelease), 1.2)],
  };
}
