import type { LabelSelector, ObjectMeta, OwnerReference } from 'kubernetes-types/meta/v1';
import { ownValue, type StringMap, toJson, valueAt } from '../../../core/data';
import { count, quote } from '../../../core/text';
import { groupKindOf, groupOf, type KubeObject } from '../../objects';
import { OPERATORS } from '../../selector';
import { type Field, supports } from '../rule';
import {
  ANY_CASE_KEY,
  checkFormat,
  DNS_LABEL,
  type Format,
  LABEL_KEY,
  LABEL_VALUE,
  LETTER_LABEL,
  labelKey,
  labelValue,
  PATH_SEGMENT,
  QUALIFIED_NAME,
  SUBDOMAIN,
} from './formats';
import { each, need, needChoice } from './values';

const ANNOTATION_BYTES = 256 * 1024;
const REQUEST_BYTES = 3 * 1024 * 1024;
const STORED_BYTES = 1.5 * 1024 * 1024;
/** Their data is stored without JSON's escapes, and has a lower limit of its own. */
const STORED_RAW = ['ConfigMap', 'Secret'];
const ANNOTATION_KEY: Format = { ...ANY_CASE_KEY, noun: 'annotation key' };
const NAMESPACE: Format = { ...DNS_LABEL, noun: 'namespace' };
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];
/** The groups that refuse a finalizer without a domain. */
const STRICT_GROUPS =
  /^(?:|apps|batch|autoscaling|(?:networking|rbac\.authorization|storage|discovery|scheduling)\.k8s\.io)$/;

export function checkMetadata(object: KubeObject, root: Field): void {
  const metadata: ObjectMeta = object.metadata;
  const field = root.at('metadata');
  const format = nameFormatOf(object, root);
  if (!metadata.name) {
    if (!metadata.generateName) need(metadata.name, field.at('name'), 'Give the object a name.');
  } else if (!format.test(metadata.name)) {
    field.at('name').error(`${quote(metadata.name)} is not a valid name for a ${object.kind}`, format.hint);
  }
  if (metadata.generateName) checkNamePrefix(metadata.generateName, format, field.at('generateName'));
  checkFormat(metadata.namespace || undefined, NAMESPACE, field.at('namespace'));
  checkLabelsAndAnnotations(metadata, field);
  if (metadata.finalizers) checkFinalizers(metadata.finalizers, groupOf(object.apiVersion), field.at('finalizers'));
  if (metadata.ownerReferences) checkOwners(metadata.ownerReferences, field.at('ownerReferences'));
  // Measuring is slow. The oldest groups, which have no dot, hold most objects, and their large fields have lower limits.
  if (object.apiVersion.includes('.')) checkSize(object, root);
}

export function checkLabelsAndAnnotations(metadata: ObjectMeta | undefined, field: Field): void {
  checkLabels(metadata?.labels, field.at('labels'));
  checkAnnotations(metadata?.annotations, field.at('annotations'));
}

export function checkLabels(labels: StringMap | undefined, field: Field): void {
  for (const key in labels) {
    if (!LABEL_KEY.test(key)) checkFormat(key, LABEL_KEY, field.at(key));
    if (!LABEL_VALUE.test(labels[key] ?? '')) checkFormat(labels[key], LABEL_VALUE, field.at(key));
  }
}

function checkAnnotations(annotations: StringMap | undefined, field: Field): void {
  let bytes = 0;
  for (const key in annotations) {
    if (!ANNOTATION_KEY.test(key)) checkFormat(key, ANNOTATION_KEY, field.at(key));
    bytes += key.length + Buffer.byteLength(String(annotations[key] ?? ''));
  }
  if (bytes > ANNOTATION_BYTES) {
    const hint = 'Keep them within 256 KiB: move large values to a ConfigMap.';
    field.error(`the annotations take ${count(bytes, 'byte')}`, hint);
  }
}

function checkNamePrefix(prefix: string, format: Format, field: Field): void {
  // The server masks a final "-", and the character before it. It cuts a long prefix to fit.
  const name = prefix.replace(/.-$/, 'a');
  if (!format.test(name.length > 52 ? `${name.slice(0, 51)}a` : name) && !/^\.\.?$/.test(name)) {
    field.error(`${quote(prefix)} is not a valid start of a name`, format.hint);
  }
}

function checkFinalizers(finalizers: readonly string[], group: string, field: Field): void {
  each(finalizers, field, (name, place) => {
    if (!QUALIFIED_NAME.test(name)) checkFormat(name, QUALIFIED_NAME, place);
    else if (STRICT_GROUPS.test(group)) checkFinalizerDomain(name, place);
  });
  if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion')) {
    field.error('"orphan" and "foregroundDeletion" are both set', 'Remove one of them.');
  }
}

export function checkFinalizerDomain(name: string, field: Field): void {
  if (name.includes('/') || STANDARD_FINALIZERS.includes(name)) return;
  field.error(`the finalizer ${quote(name)} has no domain`, `Write it as "example.com/${name}".`);
}

function checkOwners(owners: readonly OwnerReference[], field: Field): void {
  each(owners, field, (owner, place) => {
    for (const key of ['apiVersion', 'kind', 'name', 'uid'] as const)
      need(owner[key], place.at(key), `Give the owner's ${key}.`);
    if (owner.apiVersion && !/^(?:[^/]*\/)?[^/]+$/.test(owner.apiVersion)) {
      place
        .at('apiVersion')
        .error(`${quote(owner.apiVersion)} is not an API version`, 'Write it as "v1" or "apps/v1".');
    }
    if (owner.apiVersion === 'v1' && owner.kind === 'Event')
      place.error('an Event cannot be an owner', 'Remove this reference.');
  });
  // The server drops exact repeats first.
  if (new Set(owners.filter((owner) => owner.controller).map((owner) => JSON.stringify(owner))).size > 1) {
    field.error('more than one owner is the controller', 'Set "controller: true" on one owner only.');
  }
}

function checkSize(object: KubeObject, root: Field): void {
  const bytes = Buffer.byteLength(toJson(object));
  if (bytes <= STORED_BYTES) return;
  const message = `the object takes ${count(bytes, 'byte')}`;
  if (bytes > REQUEST_BYTES) root.error(message, 'Split it: the API server reads at most 3 MiB.');
  else if (!STORED_RAW.includes(groupKindOf(object))) root.error(message, 'Split it: etcd stores at most 1.5 MiB.');
}

function shortSubdomain(most: number): Format {
  return {
    noun: 'name',
    hint: SUBDOMAIN.hint.replace('253', String(most)),
    test: (text) => text.length <= most && SUBDOMAIN.test(text),
  };
}

const BY_KIND: Readonly<Record<string, Format>> = {
  Namespace: DNS_LABEL,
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

export function serviceNameFormat(field: Field): Format {
  return supports(field, 'relaxedServiceNames') ? DNS_LABEL : LETTER_LABEL;
}

function nameFormatOf(object: KubeObject, field: Field): Format {
  if (object.kind === 'Service' && object.apiVersion === 'v1') return serviceNameFormat(field);
  const format = KINDS.has(object.kind) ? ownValue(BY_KIND, groupKindOf(object)) : undefined;
  if (format === undefined) return LOOSE_GROUPS.test(groupOf(object.apiVersion)) ? PATH_SEGMENT : SUBDOMAIN;
  // A Job's name is short only because it becomes a label, which a manual selector prevents.
  return object.kind === 'Job' && valueAt(object, ['spec', 'manualSelector']) === true ? SUBDOMAIN : format;
}

export function checkLabelSelector(selector: LabelSelector | undefined, field: Field): void {
  if (selector === undefined) return;
  checkLabels(selector.matchLabels, field.at('matchLabels'));
  each(selector.matchExpressions, field.at('matchExpressions'), ({ key, operator, values }, place) => {
    labelKey(key, place.at('key'));
    needChoice(operator, OPERATORS, place.at('operator'));
    if (operator === 'In' || operator === 'NotIn')
      need(values, place.at('values'), `Give ${operator} at least one value.`);
    else if (values?.length && OPERATORS.includes(operator)) {
      place.at('values').error(`${operator} takes no values`, 'Remove them, or use In or NotIn.');
    }
    each(values, place.at('values'), labelValue);
  });
}
