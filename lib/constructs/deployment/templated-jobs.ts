import type { Construct } from 'constructs';
import type * as k8s from '../../kubernetes/api-types';
import type { Layered } from './layers';
import type { WorkloadSettings } from './settings';
import { keysOf, mapOf, NAME, WORKLOAD_SHAPES } from './shape';
import { TemplatedWorkload } from './templated-workload';
import type { Workload, WorkloadKind } from './workload';

/** The fields of a Job's spec that the pod settings leave open. */
export interface JobSpecSettings extends Omit<k8s.JobSpec, 'manualSelector' | 'selector' | 'template'> {}

/** Everything that a `TemplatedJob` can be told, once its layers are merged. */
export interface JobSettings extends WorkloadSettings {
  /** Further fields of the Job's spec, such as `backoffLimit`. A time to live would make it run again and again. */
  spec?: Omit<JobSpecSettings, 'ttlSecondsAfterFinished'>;
}

/** Everything that a `TemplatedCronJob` can be told, once its layers are merged. */
export interface CronJobSettings extends WorkloadSettings {
  /** In cron's format, such as `0 3 * * *`. */
  schedule: string;
  /** Such as `Europe/Berlin`. @default the zone of the cluster's controller manager */
  timeZone?: string;
  /** Further fields of each Job's spec, such as `backoffLimit`. */
  job?: JobSpecSettings;
  /** Further fields of the CronJob's spec. The default `concurrencyPolicy` is `Forbid`. */
  spec?: Omit<k8s.CronJobSpec, 'jobTemplate' | 'schedule' | 'timeZone'>;
}

export interface TemplatedJobProps extends Layered<JobSettings> {
  /** Settings that the other props override: maps merge, `null` removes a key, lists replace. */
  readonly template?: Layered<JobSettings>;
}

export interface TemplatedCronJobProps extends Layered<CronJobSettings> {
  /** Settings that the other props override: maps merge, `null` removes a key, lists replace. */
  readonly template?: Layered<CronJobSettings>;
}

const JOB_SPEC = mapOf(
  keysOf<JobSpecSettings>()(`activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy
    maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy successPolicy suspend ttlSecondsAfterFinished`),
);

const JOB: WorkloadKind<JobSettings> = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  label: 'cdk8s-fleet/job',
  whyShortName: "a hash is added to a Job's name",
  // `nameJobByContent` refuses a time to live, since a patch can add one too.
  shapes: { ...WORKLOAD_SHAPES, spec: JOB_SPEC },
  spec: (workload, template): k8s.JobSpec => ({ ...workload.settings.spec, template: finishing(template, workload) }),
};

const CRON_JOB: WorkloadKind<CronJobSettings> = {
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  label: 'cdk8s-fleet/cron-job',
  whyShortName: 'Kubernetes adds the time to the name of each Job',
  shapes: {
    ...WORKLOAD_SHAPES,
    schedule: NAME,
    timeZone: NAME,
    job: JOB_SPEC,
    spec: mapOf(
      keysOf<NonNullable<CronJobSettings['spec']>>()(
        'concurrencyPolicy failedJobsHistoryLimit startingDeadlineSeconds successfulJobsHistoryLimit suspend',
      ),
    ),
  },
  spec(workload, template): k8s.CronJobSpec {
    const { schedule, timeZone, job, spec } = workload.settings;
    if (!schedule) workload.root.at('schedule').error('there is no schedule', "Give one such as '0 3 * * *'.");
    const jobTemplate = { spec: { ...job, template: finishing(template, workload) } };
    return { schedule, timeZone, concurrencyPolicy: 'Forbid', ...spec, jobTemplate };
  },
};

/** A Job that runs once for each version of itself. Its object's name is `name` and a hash of its spec. */
export class TemplatedJob extends TemplatedWorkload {
  constructor(scope: Construct, id: string, props: TemplatedJobProps) {
    super(scope, id, props, JOB);
  }
}

/** A CronJob, from a template of settings that the props override. */
export class TemplatedCronJob extends TemplatedWorkload {
  constructor(scope: Construct, id: string, props: TemplatedCronJobProps) {
    super(scope, id, props, CRON_JOB);
  }
}

/** Makes a pod one that ends when its main container does. */
function finishing(template: k8s.PodTemplateSpec, { root }: Workload): k8s.PodTemplateSpec {
  const pod = template.spec as k8s.PodSpec;
  const { restartPolicy = 'Never', containers, initContainers = [] } = pod;
  if (restartPolicy === 'Always') {
    root.at('pod').at('restartPolicy').error("a Job's pod must be able to end", 'Use Never or OnFailure.');
  }
  if (containers.length === 1) return { ...template, spec: { ...pod, restartPolicy } };
  // An ordinary sidecar would keep the Job running for ever. Kubernetes stops this kind after the main container.
  const sidecars = containers.slice(1).map((sidecar) => ({ ...sidecar, restartPolicy: 'Always' }));
  const spec = {
    ...pod,
    restartPolicy,
    containers: containers.slice(0, 1),
    initContainers: [...initContainers, ...sidecars],
  };
  return { ...template, spec };
}
