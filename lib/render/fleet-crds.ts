import * as path from 'node:path';
import { displaySource } from '../core/call-site';
import { valueAt } from '../core/data';
import { fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import { isCrd, type KubeObject } from '../kubernetes/objects';
import type { ResolvedFleet } from '../resolve/model';

const HINT = 'List CustomResourceDefinitions of apiextensions.k8s.io/v1, or files and folders that hold them.';
const loaded = new WeakMap<ResolvedFleet, { crds: KubeObject[]; faults: Problem[] }>();

/** The CRDs of the fleet's `crds` setting, read once in a run. What is wrong with it is added to `problems`. */
export function fleetCrds(fleet: ResolvedFleet, problems: Problem[] = []): readonly KubeObject[] {
  let result = loaded.get(fleet);
  if (result === undefined) {
    const { crds = [], root, locate } = fleet.definition;
    const faults: Problem[] = [];
    const read = (entry: unknown, index: number): KubeObject[] => {
      try {
        return crdsOf(entry, root);
      } catch (thrown) {
        const details = { ...displaySource(fleet.folder, locate()), field: `crds[${index}]` };
        faults.push(...problemsOfThrow(thrown, 'reading it', fleet.folder, details));
        return [];
      }
    };
    result = { crds: [crds].flat().flatMap(read), faults };
    loaded.set(fleet, result);
  }
  problems.push(...result.faults);
  return result.crds;
}

function crdsOf(entry: unknown, root: string | undefined): KubeObject[] {
  if (typeof entry !== 'string') return [checked(entry, {})];
  if (root === undefined) {
    fail(`the path ${quote(entry)} needs the fleet's root`, {
      hint: "Give defineFleet a root: path.join(__dirname, '..').",
    });
  }
  const { readManifestsAt } = require('../exec/manifests-at') as typeof import('../exec/manifests-at');
  // An operator's install file holds its workloads too.
  const crds = readManifestsAt(path.resolve(root, entry), root).filter(({ object }) => isCrd(object));
  if (crds.length === 0) fail(`${entry} holds no CustomResourceDefinition`, { hint: HINT });
  return crds.map(({ object, file, line }) => checked(object, { file, line }));
}

function checked(crd: unknown, place: { file?: string; line?: number }): KubeObject {
  if (!isCrd(crd)) fail('this is not a CustomResourceDefinition', { ...place, hint: HINT });
  const versions = valueAt(crd, ['spec', 'versions']);
  const names = [
    valueAt(crd, ['spec', 'group']),
    valueAt(crd, ['spec', 'names', 'kind']),
    ...(Array.isArray(versions) ? versions.map((version) => valueAt(version, ['name'])) : [undefined]),
  ];
  if (names.some((name) => typeof name !== 'string')) {
    fail('the CRD lacks spec.group, spec.names.kind or the names of spec.versions', { ...place, hint: HINT });
  }
  return crd;
}
