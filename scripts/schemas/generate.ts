// Rewrites data/kubernetes/ from real API servers. See docs/kubernetes-versions.md.
import fs from 'node:fs';
import path from 'node:path';
import { NEWEST_MINOR, OLDEST_MINOR } from '../../lib/kubernetes/validation/schema/types';
import { REPO_ROOT } from '../../test/e2e/support';
import { type DescribedKind, describeVersion } from './describe';
import { pack } from './pack';

async function generate(): Promise<void> {
  const versions = new Map<number, DescribedKind[]>();
  for (let minor = OLDEST_MINOR; minor <= NEWEST_MINOR; minor++) {
    console.error(`Asking Kubernetes 1.${minor}`);
    // The newest is the pinned server, which the end-to-end tests compare the data with.
    versions.set(minor, await describeVersion(minor === NEWEST_MINOR ? undefined : `1.${minor}`));
  }
  const folder = path.join(REPO_ROOT, 'data/kubernetes');
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of pack(versions)) fs.writeFileSync(path.join(folder, name), text);
}

void generate();
