import type { ApiClient } from '../api-client';

// biome-ignore lint/suspicious/noExplicitAny: the double reads whatever the server sends
export type Live = any;

const PREFIX = 'kustomize.toolkit.fluxcd.io/';
/** Each with the field of the Kustomization's metadata that it holds. */
export const OWNER_LABELS = ['name', 'namespace'].map((key) => [PREFIX + key, key] as const);

export const groupOf = ({ apiVersion }: Live): string => apiVersion.split('/').at(-2) ?? '';

export const nameOf = ({ kind, metadata }: Live): string =>
  [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');

/** Flux reads its marks from labels and annotations alike, in any case. */
export function isMarked(object: Live, key: string, value: string): boolean {
  const { labels, annotations } = object?.metadata ?? {};
  return [labels, annotations].some((map) => map?.[PREFIX + key]?.toLowerCase() === value);
}

/** Nothing if it is not there. Throws if its kind is not served. */
export async function read(api: ApiClient, object: Live): Promise<Live> {
  const { status, body } = await api.request('GET', await api.pathOf(object));
  if (status >= 300 && status !== 404) throw new Error(`${nameOf(object)}: ${body.message}`);
  return status === 404 ? undefined : body;
}

export function inventoryEntry(object: Live): { id: string; v: string } {
  const { namespace = '', name } = object.metadata;
  const id = [namespace, name.replaceAll(':', '__'), groupOf(object), object.kind].join('_');
  return { id, v: object.apiVersion.split('/').at(-1) };
}

export function inventoryObject({ id, v }: { id: string; v: string }): Live {
  const [, namespace, name = '', group, kind] = /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(id) ?? [];
  const metadata = { name: name.replaceAll('__', ':'), namespace: namespace || undefined };
  return { apiVersion: group ? `${group}/${v}` : v, kind, metadata };
}

export const conditionOf = (object: Live, type: string): Live =>
  object?.status?.conditions?.find((it: Live) => it.type === type);
