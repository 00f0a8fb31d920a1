import type { PodTemplate } from 'kubernetes-types/core/v1';
import type { RulesByKind } from '../../field';
import { checkPod, checkPodTemplate } from '../pod';
import { checkCronJob } from './cron-job';
import { checkJob } from './job';
import { checkDaemonSet, checkDeployment, checkReplicaSet, checkReplicationController } from './replicated';
import { checkStatefulSet } from './stateful-set';

export const WORKLOAD_RULES: RulesByKind = {
  Pod: checkPod,
  PodTemplate: ({ template }: PodTemplate, root) => checkPodTemplate(template, root.at('template')),
  ReplicationController: checkReplicationController,
  'ReplicaSet.apps': checkReplicaSet,
  'Deployment.apps': checkDeployment,
  'DaemonSet.apps': checkDaemonSet,
  'StatefulSet.apps': checkStatefulSet,
  'Job.batch': checkJob,
  'CronJob.batch': checkCronJob,
};
