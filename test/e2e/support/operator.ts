import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from './api-client';

/** The CRD of `Gadget`. Version 2 adds `colour`. A part gets a `weight` by default, which is inside a list. */
export function gadgetCrd(group: string, version: number) {
  const text = { type: 'string' };
  const part = { type: 'object', properties: { name: text, weight: { type: 'integer', default: 1 } } };
  const properties = { note: text, parts: { type: 'array', items: part }, ...(version > 1 && { colour: text }) };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `gadgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Gadget', plural: 'gadgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/**
 * A mock of an operator that makes its CRD at run time. A ready pod with the image `gadgets:<version>` makes it install
 * that version, in the group `<the pod's namespace>.example.com`.
 */
export function startOperator(cluster: ApiClient): { stop(): Promise<void> } {
  const installed = new Map<string, number>();
  let stopped = false;
  const running = (async () => {
    for (; !stopped; await sleep(250)) {
      for (const { metadata, spec, status } of (await cluster.request('GET', '/api/v1/pods')).body.items) {
        const version = Number(/^gadgets:(\d+)$/.exec(spec.containers[0].image)?.[1]);
        if (!status.containerStatuses?.[0].ready || !(version > (installed.get(metadata.namespace) ?? 0))) continue;
        const { status: code } = await cluster.apply(gadgetCrd(`${metadata.namespace}.example.com`, version));
        if (code < 300) installed.set(metadata.namespace, version);
      }
    }
  })();
  return {
    stop() {
      stopped = true;
      return running;
    },
  };
}
