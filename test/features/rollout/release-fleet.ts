import { tempProject } from '../../support';

export const TEMPLATE = `import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';
import { greeting } from '../common/words';

const banner = readFileSync(path.join(__dirname, 'banner.txt'), 'utf8');

export default defineTemplate({
  name: 'web',
  values: z.object({ size: z.int().default(1) }),
  render(scope, { values, file }) {
    if (values.size === 13) throw new Error('unlucky');
    const data = { greeting: greeting(), banner, page: readFileSync(file('site/page.html'), 'utf8') };
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
  },
});
`;

export const SOURCES = {
  'apps/web/index.ts': TEMPLATE,
  'apps/web/banner.txt': 'banner one\n',
  'apps/web/site/page.html': '<p>page one</p>\n',
  'apps/common/words.ts': 'export function greeting(): string {\n  return `hello\none`;\n}\n',
  'clusters/index.ts': `import * as path from 'node:path';
import { defineCluster, defineFleet } from 'cdk8s-fleet';
import web from '../apps/web/index';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web],
  clusters: [
    defineCluster({ name: 'canary', labels: { env: 'canary' }, instances: [web.instance('a')] }),
    defineCluster({ name: 'prod', labels: { env: 'prod' }, instances: [web.instance('b')] }),
  ],
  waves: [{ name: 'canary', where: 'env=canary', follow: 'head' }, { name: 'rest' }],
});
`,
};

export const webProject = (files = {}) => tempProject({ ...SOURCES, ...files });
