import { parseAllDocuments, stringify } from 'yaml';
import { type Files, type TempProject, tempProject } from '../../support';

export const FLEET = `import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [],
});
`;

export const emptyFleet = (files: Files = {}) => tempProject({ 'clusters/index.ts': FLEET, ...files });
export const yamlOf = (...objects: unknown[]) => objects.map((one) => stringify(one, { version: '1.1' })).join('---\n');
export const objectsIn = (text: string) => parseAllDocuments(text).map((document) => document.toJS());

export function deployment(name: string, { namespace = 'shops', tag = '1.0', env = {} } = {}) {
  const variables = Object.entries({ SHOP: name, ...env }).map(([name, value]) => ({ name, value }));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, ...(namespace && { namespace }) },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'web', image: `example.com/web:${tag}`, env: variables }] },
      },
    },
  };
}

/** An instance's objects in dist/, without the two labels that each must have. */
export function outputOf(project: TempProject, id: string) {
  const [, template, name] = id.split('/');
  return objectsIn(project.read(`dist/${id}.yaml`)).map((object) => {
    const {
      'cdk8s-fleet/template': ofTemplate,
      'cdk8s-fleet/instance': ofInstance,
      ...labels
    } = object.metadata.labels;
    expect([ofTemplate, ofInstance]).toEqual([template, name]);
    object.metadata.labels = Object.keys(labels).length > 0 ? labels : undefined;
    return object;
  });
}
