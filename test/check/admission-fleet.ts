/** The files of a project whose instances render given objects, by cluster and instance. */
export function fleetRendering(clusters: Record<string, Record<string, object[]>>, crds: object[] = []) {
  return {
    'clusters/index.ts': `
      import * as path from 'node:path';
      import { defineCluster, defineFleet, defineTemplate, PlainObject } from 'cdk8s-fleet';
      const clusters = ${JSON.stringify(clusters)};
      const app = defineTemplate({
        name: 'app',
        render(scope, { name, cluster }) {
          clusters[cluster.name][name].forEach((object, index) => new PlainObject(scope, String(index), object));
        },
      });
      export default defineFleet({
        name: 'acme',
        root: path.join(__dirname, '..'),
        templates: [app],
        crds: ${JSON.stringify(crds)},
        clusters: Object.entries(clusters).map(([name, instances]) =>
          defineCluster({ name, context: name === 'twin' ? 'eu' : name, instances: Object.keys(instances).map((it) => app.instance(it)) }),
        ),
      });`,
  };
}
