// Rewrites data/kubernetes/ from real API servers and published schemas. See CONTRIBUTING.md.
import fs from 'node:fs';
import path from 'node:path';
import { groupOf } from '../../lib/kubernetes/objects';
import {
  builtInKinds,
  type GroupFile,
  NEWEST_MINOR,
  NEWEST_SERVER,
  OLDEST_MINOR,
} from '../../lib/kubernetes/validation/schema/types';
import { type DescribedKind, describeVersion } from './describe';
import { pack, unpack } from './pack';
import { derivePublished } from './published';

const FOLDER = path.join(__dirname, '../../data/kubernetes');

/** What a server said when the data was last written. */
function stored(minor: number): DescribedKind[] {
  return Object.entries(builtInKinds()).flatMap(([key, entry]) => {
    if (!entry.in.includes(minor)) return [];
    const [apiVersion = '', kind = ''] = key.split(' ');
    const { kinds, structs } = require(path.join(FOLDER, `${groupOf(apiVersion) || 'core'}.json`)) as GroupFile;
    const tree = unpack(kinds[key]?.[minor] as string, structs);
    return [{ apiVersion, kind, tree, onByDefault: !entry.off?.includes(minor) } as DescribedKind];
  });
}

async function generate(asksServers: boolean): Promise<void> {
  const versions = new Map<number, DescribedKind[]>();
  for (let minor = OLDEST_MINOR; minor <= NEWEST_SERVER; minor++) {
    if (asksServers) console.error(`Asking Kubernetes 1.${minor}`);
    // The newest is the pinned server, which the end-to-end tests compare the data with.
    const version = minor === NEWEST_SERVER ? undefined : `1.${minor}`;
    versions.set(minor, asksServers ? await describeVersion(version) : stored(minor));
  }
  const { newest, between } = derivePublished(versions.get(NEWEST_SERVER) ?? []);
  for (let minor = NEWEST_SERVER + 1; minor <= NEWEST_MINOR; minor++) {
    versions.set(minor, minor === NEWEST_MINOR ? newest : between);
  }
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER, { recursive: true });
  for (const [name, text] of pack(versions)) fs.writeFileSync(path.join(FOLDER, name), text);
}

void generate(!process.env.FLEET_KEEP_SERVERS);
