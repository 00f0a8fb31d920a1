// The pipeline is loaded when it is first used, since every template imports the library.
import type { Construct } from 'constructs';
import type { z } from 'zod';
import type { Fleet } from '../config/fleet';
import type { AnyTemplate } from '../config/template';
import { callSiteOf } from '../core/call-site';
import type { KubeObject } from '../kubernetes/objects';
import type { FleetCharts } from './charts/fleet-charts';
import type { CheckOptions, CheckResult } from './check';
import type { ClusterFleet } from './cluster-fleet';
import type { RenderTemplateOptions } from './render-template';
import type { SnapshotOptions } from './snapshot';
import type { SynthOptions, SynthResult } from './synth';

export type { EditedFile, EditOptions, EditResult } from './change-sources';
export type { Changes } from './summary';
export type { CheckOptions, CheckResult, RenderTemplateOptions, SnapshotOptions, SynthOptions, SynthResult };

// A template that does not compile ends the app of `cdk8s synth` before it calls anything here.
if (process.env.CDK8S_OUTDIR) {
  process.once('exit', (code) => {
    if (code !== 0) (require('./restore-dist') as typeof import('./restore-dist')).restoreDistOfProject(process.cwd());
  });
}

/** Renders the project's fleet into `dist/`. On an error or a refusal it throws a `FleetError`, and `dist/` is as it was. */
export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  return (require('./synth') as typeof import('./synth')).synth(options);
}

/** Says whether `dist/` is what a synth would write, and with `base` runs the gate. It writes nothing. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  return (require('./check') as typeof import('./check')).check(options);
}

/**
 * Writes a fleet's `dist/`, as the app in `cdk8s.yaml` or from any script. It throws a `FleetError` on an error or a
 * refusal; left uncaught, that ends the process with the report and exit code 1 or 3.
 */
export function synthFleet(fleet: Fleet | ClusterFleet, options: SynthOptions = {}): SynthResult {
  return (require('./synth-fleet') as typeof import('./synth-fleet')).synthFleet(fleet, options);
}

/** The text of one instance's file in `dist/`, for `toMatchSnapshot()`. It writes nothing. */
export function snapshotInstance(fleet: Fleet | ClusterFleet, id: string, options: SnapshotOptions = {}): string {
  return (require('./snapshot') as typeof import('./snapshot')).snapshotInstance(fleet, id, options);
}

/** The text of all of one cluster's files in `dist/`, in the order of their paths. It writes nothing. */
export function snapshotCluster(fleet: Fleet | ClusterFleet, cluster: string, options: SnapshotOptions = {}): string {
  return (require('./snapshot') as typeof import('./snapshot')).snapshotCluster(fleet, cluster, options);
}

/**
 * The checked objects of one instance of a template's working copy, for tests. It reads no releases or data files, and
 * writes nothing. It throws a `FleetError` with every error.
 */
export function renderTemplate<Given extends AnyTemplate>(
  template: Given,
  options: RenderTemplateOptions<z.input<Given['values']>> = {},
): KubeObject[] {
  const own = require('./render-template') as typeof import('./render-template');
  return own.renderTemplate(template, options as RenderTemplateOptions, callSiteOf(renderTemplate));
}

export function startCharts(owner: Construct, definition: Fleet): FleetCharts {
  return new (require('./charts/fleet-charts') as typeof import('./charts/fleet-charts')).FleetCharts(
    owner,
    definition,
  );
}
