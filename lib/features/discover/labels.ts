import { compareText, type StringMap } from '../../core/data';

const RESERVED = /^cdk8s-fleet\//;

/** These describe the object and not the cluster, or change with each upgrade. */
const OF_TOOLS = [
  /^projectsveltos\.io\/k8s-version$/,
  /^argocd\.argoproj\.io\//,
  /^(?:kustomize|helm)\.toolkit\.fluxcd\.io\//,
  /^(?:clusterctl|topology)\.cluster\.x-k8s\.io(?:\/|$)/,
  /^app\.kubernetes\.io\/(?:instance|managed-by|version)$/,
  /^(?:helm\.sh|applyset\.kubernetes\.io)\//,
];

/** The labels to store, sorted: the live ones that `keys` names, or else all that are stable, and the added ones. */
export function labelsToStore(live: StringMap, keys: readonly string[] | undefined, added: StringMap = {}): StringMap {
  const isWanted = (key: string): boolean => keys?.includes(key) ?? !OF_TOOLS.some((pattern) => pattern.test(key));
  const copied = Object.entries(live).filter(([key]) => isWanted(key) && !RESERVED.test(key));
  const all = Object.entries({ ...Object.fromEntries(copied), ...added });
  return Object.fromEntries(all.sort(([a], [b]) => compareText(a, b)));
}
