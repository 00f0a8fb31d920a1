import { sha256Hex } from '../../core/digest';
import type { Problem } from '../../core/problem';
import type { HelmRelease, RemoteChart } from '../../exec/helm';
import type { KubeObject } from '../../kubernetes/objects';
import type { LocalChart } from './local-chart';

export interface ChartRequest extends HelmRelease {
  readonly source: LocalChart | RemoteChart;
}

export type ChartOutcome = { readonly objects: readonly KubeObject[] } | { readonly problems: readonly Problem[] };

export function identityOf(source: LocalChart | RemoteChart): string {
  return 'digest' in source ? source.digest : JSON.stringify([source.repo, source.chart, source.version]);
}

/** Raise it when the same inputs come to give other objects, so that no older entry is used. */
const FORMAT = 1;

/** The name of a request's file in the cache, with a hash of every input. */
export function entryNameOf(request: ChartRequest): string {
  const { source, releaseName, namespace, kubernetesVersion, apiVersions, values } = request;
  const inputs = [FORMAT, identityOf(source), releaseName, namespace, kubernetesVersion, apiVersions, values];
  return `${releaseName}-${sha256Hex(JSON.stringify(inputs)).slice(0, 32)}.json`;
}
