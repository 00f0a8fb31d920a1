import { ownValue, valueAt } from '../../../core/data';
import { groupKindOf, groupOf, type KubeObject } from '../../objects';
import { DNS_LABEL, type Format, LETTER_LABEL, PATH_SEGMENT, SUBDOMAIN } from './kinds/values';

function shortSubdomain(most: number): Format {
  return {
    noun: 'name',
    hint: SUBDOMAIN.hint.replace('253', String(most)),
    test: (text) => text.length <= most && SUBDOMAIN.test(text),
  };
}

const BY_KIND: Readonly<Record<string, Format>> = {
  Namespace: DNS_LABEL,
  Service: LETTER_LABEL,
  Event: PATH_SEGMENT,
  'StatefulSet.apps': DNS_LABEL,
  'CronJob.batch': shortSubdomain(52),
  'Job.batch': shortSubdomain(63),
  'PodDisruptionBudget.policy': PATH_SEGMENT,
  'CSIDriver.storage.k8s.io': PATH_SEGMENT,
  'IPAddress.networking.k8s.io': PATH_SEGMENT,
  'LeaseCandidate.coordination.k8s.io': PATH_SEGMENT,
};
const KINDS = new Set(Object.keys(BY_KIND).map((kind) => kind.split('.')[0]));

/** Groups whose names need only fit in a URL. OpenShift's have servers of their own, with their own rules. */
const LOOSE_GROUPS = /^(?:rbac\.authorization|certificates|apiregistration)\.k8s\.io$|\.openshift\.io$/;

export function nameFormatOf(object: KubeObject): Format {
  const format = KINDS.has(object.kind) ? ownValue(BY_KIND, groupKindOf(object)) : undefined;
  if (format === undefined) return LOOSE_GROUPS.test(groupOf(object.apiVersion)) ? PATH_SEGMENT : SUBDOMAIN;
  // A Job's name is short only because it becomes a label, which a manual selector prevents.
  return object.kind === 'Job' && valueAt(object, ['spec', 'manualSelector']) === true ? SUBDOMAIN : format;
}
