import fs from 'node:fs';
import path from 'node:path';
import { inlineString } from '../../lib/formats/yaml-scalars';
import { type Contender, writeSource } from '../contender';
import { NAMESPACE, workerManifests } from '../rivals/manifests';
import { ROUTE_CRD } from '../route-crd';
import { fleetFromCsv } from './fleet';
import { editSource, TEMPLATE } from './project';

const ROUTE = `new PlainObject(scope, 'route', {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'HTTPRoute',
      metadata: { name },
      spec: {
        parentRefs: [{ name: 'public' }],
        hostnames: [name + '.example.com'],
        rules: [{ matches: [{ path: { value: '/' + values.queue } }], backendRefs: [{ name, port: 8080 }] }],
      },
    });`;

/** Each worker also has an HTTPRoute, with a host, a path and a backend of its own. */
export const fleetWithRoutes: Contender = {
  name: 'HTTPRoutes',
  processes: 1,
  prepare(folder, workload) {
    const commands = fleetFromCsv.prepare(folder, workload);
    editSource(folder, TEMPLATE, 'defineTemplate, ', 'defineTemplate, PlainObject, ');
    editSource(folder, TEMPLATE, '{ values, cluster }): void {', `{ name, values, cluster }): void {\n    ${ROUTE}`);
    editSource(folder, 'clusters/index.ts', '  templates:', "  crds: ['crds'],\n  templates:");
    const real = process.env.FLEET_TEST_EXAMPLES && path.join(process.env.FLEET_TEST_EXAMPLES, 'crds');
    const file = real && fs.readdirSync(real).find((name) => name.includes('httproutes'));
    if (real && file) fs.cpSync(path.join(real, file), path.join(folder, 'crds', file));
    else writeSource(folder, 'crds/route.json', JSON.stringify(ROUTE_CRD));
    return commands;
  },
  expected: ({ name, workers }) =>
    NAMESPACE + workers.map((it) => workerManifests(name, it, inlineString) + routeOf(it.name, it.queue)).join(''),
};

function routeOf(name: string, queue: string): string {
  return `---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: ${name}
  namespace: workers
  labels:
    cdk8s-fleet/template: worker
    cdk8s-fleet/instance: ${name}
spec:
  parentRefs:
    - name: public
  hostnames:
    - ${name}.example.com
  rules:
    - matches:
        - path:
            value: /${queue}
      backendRefs:
        - name: ${name}
          port: 8080
`;
}
