import { fail } from '../core/errors';
import { quote } from '../core/text';
import { INSTANCE_LABEL, type KubeObject, TEMPLATE_LABEL } from '../kubernetes/objects';
import { isClusterScoped } from '../kubernetes/scope';
import type { ResolvedInstance } from '../resolve/model';
import { RELEASE_ANNOTATION } from '../resolve/releases/names';

/** Puts the instance's namespace, labels and annotations on an object. Pods get none, so that no label restarts them. */
export function adoptObject(object: KubeObject, instance: ResolvedInstance): void {
  requireIdentity(object);
  const { metadata } = object;
  if (isClusterScoped(object)) delete metadata.namespace;
  else metadata.namespace ||= instance.namespace;
  metadata.labels = Object.assign(metadata.labels ?? {}, instance.labels);
  if (Object.keys(instance.annotations).length > 0) {
    metadata.annotations = { ...metadata.annotations, ...instance.annotations };
  }
  markOwner(object, instance);
}

/** Sets the labels by which live objects are traced back to their instance, and its release. */
export function markOwner({ metadata }: KubeObject, instance: ResolvedInstance): void {
  metadata.labels ??= {};
  metadata.labels[TEMPLATE_LABEL] = instance.template.name;
  metadata.labels[INSTANCE_LABEL] = instance.name;
  const { release } = instance.stage;
  if (release === undefined) return;
  metadata.annotations = Object.assign({}, metadata.annotations);
  metadata.annotations[RELEASE_ANNOTATION] = release;
}

/** Both engines need these three fields on every object. */
export function requireIdentity({ apiVersion, kind, metadata }: KubeObject): void {
  requireText('apiVersion', apiVersion);
  requireText('kind', kind);
  requireText('metadata.name', metadata?.name);
}

function requireText(field: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') {
    fail(`an object has ${quote(value)} here`, { field, hint: 'Give every object an apiVersion, a kind and a name.' });
  }
}
