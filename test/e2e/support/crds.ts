import fs from 'node:fs';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { ApiClient, Manifest } from './api-client';
import { waitFor } from './servers';
import { runTool } from './tools';

export type CrdSet = 'argo' | 'flux' | 'sveltos' | 'capi';

interface Crd extends Manifest {
  readonly spec: {
    readonly group: string;
    readonly names: { readonly kind: string };
    readonly versions: readonly { readonly name: string; readonly served: boolean; readonly schema?: object }[];
  };
}

interface Kind {
  readonly group: string;
  readonly kind: string;
  /** The last one is stored. */
  readonly versions: readonly string[];
  readonly statusSubresource: boolean;
}

const KINDS: Record<Exclude<CrdSet, 'flux'>, readonly Kind[]> = {
  argo: ['Application', 'ApplicationSet', 'AppProject'].map((kind) => ({
    group: 'argoproj.io',
    kind,
    versions: ['v1alpha1'],
    statusSubresource: kind === 'ApplicationSet',
  })),
  sveltos: [{ group: 'lib.projectsveltos.io', kind: 'SveltosCluster', versions: ['v1beta1'], statusSubresource: true }],
  capi: [{ group: 'cluster.x-k8s.io', kind: 'Cluster', versions: ['v1beta1', 'v1beta2'], statusSubresource: true }],
};

/**
 * Installs CRDs and waits until their kinds are served. Flux's are always the real ones. The others are read from
 * `$FLEET_TEST_CRDS/<group>_<plural>.yaml` if that variable is set, and otherwise accept any content.
 */
export async function installCrds(cluster: ApiClient, names: readonly CrdSet[]): Promise<void> {
  const sets = await Promise.all(names.map((name) => (name === 'flux' ? fluxCrds() : KINDS[name].map(crdOf))));
  await Promise.all(sets.flat().map((crd) => install(cluster, crd)));
}

async function install(cluster: ApiClient, crd: Crd): Promise<void> {
  const { status, body } = await cluster.apply(crd);
  if (status >= 300) throw new Error(`${crd.metadata?.name} was refused: ${body.message}`);
  await waitFor(`${crd.metadata?.name} to be established`, async () => {
    const live = (await cluster.request('GET', await cluster.pathOf(crd))).body;
    const conditions: { type: string; status: string }[] = live.status.conditions;
    return conditions.some((it) => it.type === 'Established' && it.status === 'True');
  });
  // Discovery follows a moment later.
  for (const { name } of crd.spec.versions.filter((version) => version.served)) {
    const object = { apiVersion: `${crd.spec.group}/${name}`, kind: crd.spec.names.kind };
    await waitFor(`${object.kind} to be served`, () => cluster.pathOf(object));
  }
}

async function fluxCrds(): Promise<Crd[]> {
  const components = '--components=source-controller,kustomize-controller';
  const crds = crdsIn((await runTool('flux', ['install', '--export', components])).stdout);
  // Flux 2.9 added `spec.ignore`, and the newest CLI that is packaged is 2.8.
  for (const { schema } of crds.find(({ spec }) => spec.names.kind === 'Kustomization')?.spec.versions ?? []) {
    Object(schema).openAPIV3Schema.properties.spec.properties.ignore ??= ignoreSchema();
  }
  return crds;
}

function ignoreSchema(): object {
  const text = { type: 'string' };
  const selectors = ['group', 'version', 'kind', 'name', 'namespace', 'labelSelector', 'annotationSelector'];
  const target = { type: 'object', properties: Object.fromEntries(selectors.map((key) => [key, text])) };
  const properties = { paths: { type: 'array', items: text }, target };
  return { type: 'array', items: { type: 'object', required: ['paths'], properties } };
}

function crdsIn(text: string): Crd[] {
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter((object) => object?.kind === 'CustomResourceDefinition');
}

function crdOf({ group, kind, versions, statusSubresource }: Kind): Crd {
  const plural = `${kind.toLowerCase()}s`;
  const folder = process.env.FLEET_TEST_CRDS;
  if (folder) return crdsIn(fs.readFileSync(path.join(folder, `${group}_${plural}.yaml`), 'utf8'))[0] as Crd;
  const spec = {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: versions.map((name) => ({
      name,
      served: true,
      storage: name === versions.at(-1),
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      subresources: statusSubresource ? { status: {} } : {},
    })),
  };
  const metadata = { name: `${plural}.${group}` };
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec };
}
