import {
  claimSpec,
  controller,
  cronJob,
  deployment,
  job,
  jobSpec,
  labels,
  main,
  object,
  statefulSet,
  template,
  vary,
} from '../workload-builders';

const rolling = (rollingUpdate) => ({ type: 'RollingUpdate', rollingUpdate });
const expressions = (...matchExpressions) => ({ selector: { matchExpressions } });
const mounting = { containers: [{ ...main, volumeMounts: [{ name: 'data', mountPath: '/data' }] }] };
const claim = { metadata: { name: 'data' }, spec: claimSpec };
const indexed = { completionMode: 'Indexed', completions: 5 };
const onExit = (values, action = 'FailJob') => ({
  podFailurePolicy: { rules: [{ action, onExitCodes: { operator: 'In', values } }] },
});
const richJob = {
  ...indexed,
  parallelism: 2,
  backoffLimit: 3,
  backoffLimitPerIndex: 1,
  maxFailedIndexes: 5,
  activeDeadlineSeconds: 0,
  ttlSecondsAfterFinished: 0,
  podReplacementPolicy: 'Failed',
  managedBy: 'example.com/queue',
  successPolicy: { rules: [{ succeededIndexes: '0,2-4', succeededCount: 4 }, { succeededCount: 5 }] },
  podFailurePolicy: {
    rules: [
      { action: 'FailIndex', onExitCodes: { containerName: 'main', operator: 'NotIn', values: [0, 2] } },
      { action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] },
    ],
  },
};
const refusedAll = (values: string[]) => values.map((value): [string, string] => ['', value]);

export default [
  ...vary(
    'spec',
    deployment,
    [
      {
        replicas: 0,
        minReadySeconds: 5,
        progressDeadlineSeconds: 6,
        revisionHistoryLimit: 0,
        strategy: rolling({ maxSurge: '200%', maxUnavailable: 0 }),
      },
      { strategy: { type: 'Recreate' } },
      { strategy: rolling({ maxSurge: 0 }) },
      expressions({ key: 'app', operator: 'In', values: ['shop'] }, { key: 'a', operator: 'NotIn', values: ['b'] }),
    ],
    [
      ['replicas', { replicas: -1 }],
      ['selector', { selector: {} }],
      ['template.metadata.labels', { selector: { matchLabels: { app: 'other' } } }],
      ['template.metadata.labels', expressions({ key: 'app', operator: 'DoesNotExist' })],
      ['template.spec.restartPolicy', { template: template({ restartPolicy: 'Never' }) }],
      ['template.spec.activeDeadlineSeconds', { template: template({ activeDeadlineSeconds: 5 }) }],
      ['progressDeadlineSeconds', { minReadySeconds: 600 }],
      ['strategy.rollingUpdate', { strategy: { type: 'Recreate', rollingUpdate: {} } }],
      ['strategy.rollingUpdate', { strategy: rolling({ maxSurge: '0%', maxUnavailable: 0 }) }],
      ['strategy.rollingUpdate.maxSurge', { strategy: rolling({ maxSurge: '1' }) }],
      ['strategy.rollingUpdate.maxUnavailable', { strategy: rolling({ maxUnavailable: '101%' }) }],
    ],
  ),
  ...vary('spec', controller('ReplicaSet'), [{ replicas: 2 }], [['minReadySeconds', { minReadySeconds: -1 }]]),
  ...vary(
    'spec',
    controller('ReplicationController'),
    [{ selector: labels }, { selector: {} }],
    [['template.metadata.labels', { selector: { app: 'other' } }]],
  ),
  ...vary(
    'template.spec',
    (spec) => object('PodTemplate', { template: template(spec) }),
    [{}],
    [['containers', { containers: [] }]],
  ),
  ...vary(
    'spec.updateStrategy',
    (updateStrategy) => controller('DaemonSet')({ updateStrategy }),
    [rolling({ maxSurge: '10%', maxUnavailable: 0 }), { type: 'OnDelete', rollingUpdate: { maxSurge: 1 } }],
    [
      ['rollingUpdate.maxSurge', rolling({ maxSurge: 1 })],
      ['rollingUpdate.maxUnavailable', rolling({ maxUnavailable: 0 })],
    ],
  ),
  ...vary(
    'spec',
    statefulSet,
    [
      {
        serviceName: 'shop',
        podManagementPolicy: 'Parallel',
        ordinals: { start: 1 },
        revisionHistoryLimit: 1,
        updateStrategy: rolling({ partition: 1, maxUnavailable: 1 }),
        persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete', whenScaled: 'Retain' },
        template: template(mounting),
        volumeClaimTemplates: [claim],
      },
      { template: template({ ...mounting, volumes: [{ name: 'data', secret: {} }] }), volumeClaimTemplates: [claim] },
    ],
    [
      ['serviceName', { serviceName: 'a.b' }],
      ['template.spec.containers[0].volumeMounts', { template: template(mounting) }],
      ['volumeClaimTemplates[0].spec', { volumeClaimTemplates: [{ ...claim, spec: {} }] }],
      ['updateStrategy.rollingUpdate', { updateStrategy: { type: 'OnDelete', rollingUpdate: {} } }],
      ['updateStrategy.rollingUpdate.partition', { updateStrategy: rolling({ partition: -1 }) }],
    ],
  ),
  ...vary(
    'spec',
    job,
    [
      richJob,
      { completionMode: 'Indexed' },
      { manualSelector: true, selector: { matchLabels: labels } },
      { selector: { matchLabels: { 'job-name': 'shop' } } },
    ],
    [
      ['template.spec.restartPolicy', { template: template() }],
      ['template.spec.restartPolicy', { ...onExit([1]), template: template({ restartPolicy: 'OnFailure' }) }],
      ['template.metadata.labels', { template: template({ restartPolicy: 'Never' }, { labels: { 'job-name': 'a' } }) }],
      ['selector', { selector: { matchLabels: labels } }],
      ['selector', { manualSelector: true }],
      ['backoffLimit', { backoffLimit: -1 }],
      ['completions', { completionMode: 'Indexed', parallelism: 2 }],
      ['backoffLimitPerIndex', { backoffLimitPerIndex: 1 }],
      ['maxFailedIndexes', { ...richJob, maxFailedIndexes: 6 }],
      ['podFailurePolicy', onExit([0])],
      ['podFailurePolicy', onExit([2, 1])],
      ['podFailurePolicy', onExit([1], 'FailIndex')],
      ['successPolicy', { ...indexed, successPolicy: { rules: [{ succeededIndexes: '0-5' }] } }],
      ['managedBy', { managedBy: 'queue' }],
    ],
  ),
  ...vary('metadata.name', (name) => job(indexed, name), ['a'.repeat(61)], refusedAll(['a'.repeat(62), 'a.b'])),
  ...vary(
    'spec',
    cronJob,
    [
      {
        timeZone: 'Etc/UTC',
        concurrencyPolicy: 'Forbid',
        startingDeadlineSeconds: 0,
        failedJobsHistoryLimit: 0,
        jobTemplate: { metadata: { labels }, spec: jobSpec(richJob) },
      },
    ],
    [
      ['successfulJobsHistoryLimit', { successfulJobsHistoryLimit: -1 }],
      ['jobTemplate.spec.completions', { jobTemplate: { spec: jobSpec({ completionMode: 'Indexed' }) } }],
      ['jobTemplate.spec.selector', { jobTemplate: { spec: jobSpec({ selector: { matchLabels: labels } }) } }],
    ],
  ),
  ...vary(
    'spec.schedule',
    (schedule) => cronJob({ schedule }),
    ['@daily', '@every 1h30.5m', ' */90  1-5/2 ? JAN-mar sun,6, ', '5/10 0 31 2 *'],
    refusedAll([
      '* * * *',
      '0 0 * * * *',
      '60 * * * *',
      '0 0 * * 7',
      '0 0 L * *',
      '*/0 * * * *',
      '0 5-1 * * *',
      '@reboot',
      '@every 1d',
      'CRON_TZ=UTC 0 0 * * *',
    ]),
  ),
  ...vary(
    'spec.timeZone',
    (timeZone) => cronJob({ timeZone }),
    ['UTC', 'Europe/Kyiv', 'Asia/Kolkata', 'Etc/GMT+5', 'America/Port-au-Prince', 'EST5EDT'],
    refusedAll(['', 'Local', 'PST', 'europe/berlin', 'Europe/BERLIN', 'Mars/Olympus', '+01:00']),
  ),
];
