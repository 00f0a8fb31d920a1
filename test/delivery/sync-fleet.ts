import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';
import { Build } from '../../lib/fleet/build';

export const OCI = { oci: { repository: 'registry.example.com/acme/fleet' } };
export const GIT = { git: { url: 'https://git.example.com/acme/fleet' } };
export const FLUX = { engine: 'flux', source: OCI };
export const ARGO = { engine: 'argo', source: GIT };

/** An instance has `count` ConfigMaps that hold `text`, and any `extra` object. */
const templateOf = (name) =>
  defineTemplate({
    name,
    namespace: name,
    values: z.object({ count: z.int().default(1), text: z.string().default('a'), extra: z.any().optional() }),
    render(scope, { values }) {
      for (let index = 0; index < values.count; index++) {
        new ApiObject(scope, `c${index}`, { apiVersion: 'v1', kind: 'ConfigMap', data: { text: values.text } });
      }
      if (values.extra) new ApiObject(scope, 'extra', structuredClone(values.extra));
    },
  });

export const web = templateOf('web');
export const job = templateOf('job');
export const webs = (amount, values = {}) =>
  Array.from({ length: amount }, (_, n) => web.instance(`w${n}`, { values }));

/** The cluster `eu`, with this delivery, and the empty cluster `hub`, on which Argo CD runs. */
export function syncFleet(delivery, instances = [...webs(6), job.instance('j')], props = {}) {
  const clusters = [defineCluster({ name: 'eu', delivery, instances }), defineCluster({ name: 'hub', delivery: ARGO })];
  return defineFleet({ name: 'acme', templates: [web, job], clusters, ...props });
}

/** The files by their path in dist/, and the warnings. */
export function built(fleet, options = {}) {
  const files = {};
  const build = new Build({ fleet, root: process.cwd() }, options);
  for (const cluster of build.clusters())
    for (const file of cluster.files) files[`${cluster.name}/${file.path}`] = file;
  return { files, problems: build.warnings };
}
