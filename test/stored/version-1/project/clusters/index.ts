import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import db from '../apps/db';
import web from '../apps/web';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web, db],
  waves: [{ name: 'canary', where: 'env=canary', follow: 'head', soak: '1h' }, { name: 'rest' }],
  delivery: { engine: 'flux', source: { oci: { repository: 'registry.example.com/acme/fleet' } } },
});
