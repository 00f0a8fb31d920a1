import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import type { Fleet } from '../config/fleet';
import { collectApiObjects, PlainObject } from '../constructs/plain-object';
import { append } from '../core/data';
import { fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { suggest } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { AS_PROJECT, type Project } from '../project/project';
import type { RenderedCluster } from '../render/model';
import { startBuild } from './index';

/** The file in `_fleet/` for the objects that the user adds to a cluster's chart. */
const ADDED = 'added';

/**
 * A whole fleet as a construct, with one ordinary Chart for each cluster. It throws a `FleetError` with every problem.
 * Objects that you add to a chart, or change in it, reach `dist/` when you pass this construct to `synthFleet`.
 */
export class ClusterFleet extends Construct {
  readonly definition: Fleet;
  /** The warnings of the checks. */
  readonly warnings: readonly Problem[];
  readonly #charts = new Map<string, Chart>();

  constructor(scope: Construct, id: string, definition: Fleet) {
    super(scope, id);
    this.definition = definition;
    const project = { fleet: definition, root: definition?.root ?? process.cwd() };
    const build = startBuild(project);
    for (const { rendered } of build.clusters()) this.#addChart(rendered);
    this.warnings = build.warnings;
  }

  /** One for each cluster, sorted by name. */
  get charts(): readonly Chart[] {
    return [...this.#charts.values()];
  }

  /** A cluster's chart. Each instance's objects are under `<template>/<instance>` in it. */
  chart(cluster: string): Chart {
    const chart = this.#charts.get(cluster);
    return chart ?? fail(`the fleet has no cluster "${cluster}"`, { hint: suggest(cluster, this.#charts.keys()) });
  }

  // biome-ignore lint/correctness/noUnusedPrivateClassMembers: `toProject` calls it. Private keeps its types out of the API.
  private [AS_PROJECT](): Omit<Project, 'root'> {
    return { fleet: this.definition, amend: (rendered) => this.#readChart(rendered) };
  }

  #addChart({ cluster, instances, shared }: RenderedCluster): void {
    const chart = new Chart(this, cluster.name);
    this.#charts.set(cluster.name, chart);
    const addFile = (folder: string, name: string, objects: readonly KubeObject[]): void => {
      const file = new Construct(chart.node.tryFindChild(folder) ?? new Construct(chart, folder), name);
      for (const [index, object] of objects.entries()) {
        const id = `${object.kind}.${object.metadata.name}`;
        new PlainObject(file, file.node.tryFindChild(id) ? `${id}.${index}` : id, object);
      }
    };
    for (const { name, objects } of shared) addFile('_fleet', name, objects);
    for (const { instance, objects } of instances) addFile(instance.template.name, instance.name, objects);
  }

  #readChart({ cluster, instances, shared }: RenderedCluster): RenderedCluster {
    const chart = this.chart(cluster.name);
    const depth = chart.node.scopes.length;
    const byFile = new Map<string, ApiObject[]>();
    for (const apiObject of collectApiObjects(chart)) {
      const ids = apiObject.node.scopes.slice(depth, depth + 2).map((scope) => scope.node.id);
      append(byFile, ids.join('/'), apiObject);
    }
    const take = (file: string): KubeObject[] => {
      const objects = (byFile.get(file) ?? []).map((apiObject) => apiObject.toJson() as KubeObject);
      byFile.delete(file);
      return objects;
    };
    const amended = {
      instances: instances.map(({ instance }) => ({
        instance,
        objects: take(`${instance.template.name}/${instance.name}`),
      })),
      shared: shared.map((file) => ({ ...file, objects: take(`_fleet/${file.name}`) })),
    };
    // Objects of instances that expired after this construct was built must not count as added by the user.
    for (const { template, name } of cluster.expired) byFile.delete(`${template.name}/${name}`);
    const added = [...byFile.keys()].filter((file) => !file.startsWith('_fleet/namespace-')).flatMap(take);
    if (added.length > 0) amended.shared.push({ name: ADDED, objects: added });
    return { cluster, ...amended };
  }
}
