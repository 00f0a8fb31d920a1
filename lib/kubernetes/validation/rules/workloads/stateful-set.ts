import type { StatefulSet, StatefulSetSpec } from 'kubernetes-types/apps/v1';
import { type Fault, Field } from '../../field';
import { checkClaimSpec } from '../kinds/claim';
import { checkChoice, each, need } from '../kinds/values';
import { checkAnnotations, checkLabels } from '../metadata';
import { checkPodTemplate } from '../pod';
import { SINCE } from '../pod/types';
import { dnsLabel, forbid, notNegative } from '../pod/values';
import { checkController } from './selection';

export function checkStatefulSet({ spec }: StatefulSet, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  checkController(spec, field);
  if (spec.serviceName && root.minor >= SINCE.statefulSetServiceName)
    dnsLabel(spec.serviceName, field.at('serviceName'));
  checkChoice(spec.podManagementPolicy || undefined, ['OrderedReady', 'Parallel'], field.at('podManagementPolicy'));
  notNegative(spec.ordinals?.start, field.at('ordinals').at('start'));
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const strategy = field.at('updateStrategy');
  checkChoice(type || undefined, ['RollingUpdate', 'OnDelete'], strategy.at('type'));
  if (type === 'OnDelete') forbid(rollingUpdate, strategy.at('rollingUpdate'), 'with the type "OnDelete"');
  else notNegative(rollingUpdate?.partition, strategy.at('rollingUpdate').at('partition'));
  const retention = 'persistentVolumeClaimRetentionPolicy';
  for (const key of ['whenDeleted', 'whenScaled'] as const) {
    checkChoice(spec[retention]?.[key] || undefined, ['Retain', 'Delete'], field.at(retention).at(key));
  }
  if (root.minor >= SINCE.statefulSetPods) checkPodsAndClaims(spec, field);
  else warnOfPodsAndClaims(spec, field);
}

function checkPodsAndClaims(spec: StatefulSetSpec, field: Field): void {
  const claimNames: string[] = [];
  each(spec.volumeClaimTemplates, field.at('volumeClaimTemplates'), (claim, at) => {
    dnsLabel(claim.metadata?.name, at.at('metadata').at('name'));
    checkClaimSpec(claim.spec ?? {}, at.at('spec'));
    if (claim.metadata?.name) claimNames.push(claim.metadata.name);
  });
  checkPodTemplate(spec.template, field.at('template'), claimNames);
}

/** Older servers check only the template's labels and annotations, and later refuse each pod or claim. */
function warnOfPodsAndClaims(spec: StatefulSetSpec, field: Field): void {
  const metadata = field.at('template').at('metadata');
  checkLabels(spec.template?.metadata?.labels, metadata.at('labels'));
  checkAnnotations(spec.template?.metadata?.annotations, metadata.at('annotations'));
  const faults: Fault[] = [];
  checkPodsAndClaims(spec, Field.root(faults, field.minor));
  for (const { path, message, hint } of faults) {
    if (path[0] === 'template' && path[1] === 'metadata') continue;
    path.reduce((parent, key) => parent.at(key), field).warn(message, hint);
  }
}
