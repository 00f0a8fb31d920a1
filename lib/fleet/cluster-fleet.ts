import type { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import type { Fleet } from '../config/fleet';
import { fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { suggest } from '../core/text';
import { AS_PROJECT, type Project } from '../project/project';
import type { FleetCharts } from './charts/fleet-charts';
import { startCharts } from './index';

/**
 * A whole fleet as a construct, with a Chart for each cluster that holds the constructs that the templates made. What
 * you change in a chart, or add to it, is hashed, checked and written like the rest. It throws a `FleetError` if the
 * fleet does not render. The checks run when a chart is synthesized.
 */
export class ClusterFleet extends Construct {
  readonly definition: Fleet;
  readonly #charts: FleetCharts;

  constructor(scope: Construct, id: string, definition: Fleet) {
    super(scope, id);
    this.definition = definition;
    this.#charts = startCharts(this, definition);
  }

  /** One for each cluster, sorted by name. */
  get charts(): readonly Chart[] {
    return [...this.#charts.charts.values()];
  }

  /** Checks the charts as they are now, and gives the warnings. Errors are thrown. */
  get warnings(): readonly Problem[] {
    return this.#charts.warnings();
  }

  /** A cluster's chart. Each instance's constructs are under `<template>/<instance>` in it. */
  chart(cluster: string): Chart {
    const { charts } = this.#charts;
    return (
      charts.get(cluster) ?? fail(`the fleet has no cluster "${cluster}"`, { hint: suggest(cluster, charts.keys()) })
    );
  }

  // biome-ignore lint/correctness/noUnusedPrivateClassMembers: `toProject` calls it. Private keeps its types out of the API.
  private [AS_PROJECT](isForWriting: boolean): Omit<Project, 'root'> {
    if (isForWriting) this.#charts.beforeSynthFleet();
    const { fleet, now, hooksFor } = this.#charts.project;
    return { fleet, now, hooksFor };
  }
}
