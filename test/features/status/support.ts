import { argo, flux } from '../../../lib/delivery/engines';
import type { Revisions } from '../../../lib/delivery/status';
import { clusterStatus } from '../../../lib/features/status/cluster-status';
import { tempProject } from '../../support';

export const [NEW, OLD] = ['a'.repeat(40), 'b'.repeat(40)];
export const at = (clock: string) => `2027-01-01T${clock}:00Z`;

export const revisions: Revisions = {
  wanted: NEW,
  mismatch: (revision) => (revision === NEW ? undefined : { state: 'behind', reason: 'it is on another commit' }),
};

/** An object that was last written at 09:00. */
export function object(apiVersion, kind, name, rest: Record<string, unknown> = {}) {
  const metadata = { name, namespace: 'apps', generation: 1, managedFields: [{ time: at('09:00') }] };
  return { apiVersion, kind, ...rest, metadata: { ...metadata, ...(rest.metadata as object) } };
}

/** It finished its rollout at 09:01. */
export function deployment(name, status = {}, metadata = {}) {
  const conditions = [
    { type: 'Available', status: 'True', lastTransitionTime: at('08:00') },
    { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable', lastUpdateTime: at('09:01') },
  ];
  return object('apps/v1', 'Deployment', name, {
    metadata,
    spec: { replicas: 2, selector: { matchLabels: { app: name } } },
    status: { observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2, conditions, ...status },
  });
}

export function pod(app, made, ready, container = {}, phase = 'Running') {
  return object('v1', 'Pod', `${app}-1`, {
    metadata: { labels: { app }, creationTimestamp: at(made) },
    status: {
      phase,
      conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: at(ready) }],
      containerStatuses: [{ name: 'main', restartCount: 0, ...container }],
    },
  });
}

export function fluxStatus(revision, ready = {}, rest = {}) {
  const condition = { type: 'Ready', status: 'True', reason: 'ReconciliationSucceeded', observedGeneration: 1 };
  return {
    observedGeneration: 1,
    lastAppliedRevision: revision,
    lastAttemptedRevision: revision,
    conditions: [{ ...condition, message: '', lastTransitionTime: at('12:00'), ...ready }],
    ...rest,
  };
}

export function kustomization(ready = {}, status = {}, spec = {}) {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'acme', {
    spec: { path: './dist/eu', interval: '1m', ...spec },
    status: fluxStatus(`main@sha1:${NEW}`, ready, status),
  });
}

export const TARGET = { source: { path: 'dist/eu', directory: { recurse: true } }, destination: { name: 'eu' } };

export function application(status = {}, sync = {}, spec = {}) {
  return object('argoproj.io/v1alpha1', 'Application', 'acme', {
    spec: { ...TARGET, syncPolicy: { automated: {} }, ...spec },
    status: {
      sync: { status: 'Synced', revision: NEW, comparedTo: TARGET, ...sync },
      health: { status: 'Healthy' },
      history: [{ revision: OLD, deployedAt: at('11:00') }],
      ...status,
    },
  });
}

export const instance = (name, ...objects) => ({ id: `eu/app/${name}`, file: `app/${name}.yaml`, objects });

/** The status of a cluster whose live objects are the wanted ones, unless `seen` says otherwise. */
export function statusWith(
  sync,
  instances = [instance('a', deployment('a')), instance('b', deployment('b'))],
  seen = {},
) {
  const isArgo = sync.kind === 'Application';
  const wanted = isArgo ? { engine: argo, object: application() } : { engine: flux, object: kustomization() };
  return clusterStatus(
    { name: 'eu', syncs: [{ ...wanted, folder: '' }], instances },
    { syncs: [sync], objects: instances.flatMap(({ objects }) => objects), pods: [], ...seen },
    revisions,
    (text) => text.replaceAll('hunter2', '<secret>'),
  );
}

/** A project whose clusters, as `clusters/<name>/cluster.yaml` gives them, can run the template `app`. */
export function statusProject(delivery: object, files: Record<string, string>) {
  return tempProject({
    'clusters/index.ts': `
      import * as path from 'node:path';
      import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
      import { z } from 'zod';
      const app = defineTemplate({
        name: 'app',
        namespace: 'apps',
        values: z.object({ text: z.string().default('a'), token: z.string().default('hunter2-x').meta({ secret: true }) }),
        render(scope, { values }) {
          new TemplatedDeployment(scope, 'main', { image: 'app:1', config: { TEXT: values.text } });
        },
      });
      const delivery = ${JSON.stringify(delivery)};
      export default defineFleet({ name: 'acme', root: path.join(__dirname, '..'), templates: [app], clusters: [], delivery });`,
    ...files,
  });
}
