import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import type { HelmRelease, RemoteChart } from '../../exec/helm';
import { enterFolder } from '../../formats/bounded-files';
import { withUnixLineEnds } from '../../formats/text';

/** Raise it when the same inputs come to give other objects, so that no older cache entry is used. */
const CACHE_FORMAT = 2;

/** Everything that decides what helm renders. */
interface ChartInputs extends HelmRelease {
  readonly source: LocalChart | RemoteChart;
}

export interface ChartRequest extends ChartInputs {
  /** The name of its file in the cache, with a hash of every input. */
  readonly entry: string;
}

export function chartRequest(inputs: ChartInputs): ChartRequest {
  const { source, releaseName, namespace, kubernetesVersion, apiVersions, values, settings } = inputs;
  const cluster = [kubernetesVersion, apiVersions];
  const hashed = [CACHE_FORMAT, identityOf(source), releaseName, namespace, cluster, values, settings];
  return { ...inputs, entry: `${releaseName}-${sha256Hex(JSON.stringify(hashed)).slice(0, 32)}.json` };
}

export function identityOf(source: LocalChart | RemoteChart): string {
  return 'digest' in source ? source.digest : JSON.stringify([source.repo, source.chart, source.version]);
}

export interface LocalChart {
  /** Contents by relative path, sorted. A packaged chart has the one path `''`. */
  readonly files: ReadonlyMap<string, Buffer>;
  readonly digest: string;
}

/** What git and file managers leave in folders on one machine and not on another. */
const IGNORED_FILES = new Set(['.git', '.DS_Store', 'Thumbs.db']);

/** Reads a chart so that it is the same in any folder and with either kind of line end. */
export function readLocalChart(target: string, shown: string): LocalChart {
  const isArchive = target.endsWith('.tgz') && fs.existsSync(target);
  if (!isArchive && !fs.existsSync(path.join(target, 'Chart.yaml'))) {
    fail(`${shown} is not a chart: ${fs.existsSync(target) ? 'it has no Chart.yaml' : 'it does not exist'}`, {
      hint: "Give a chart's folder, such as file('chart'), or a chart's name with its repo and version.",
    });
  }
  const files = new Map<string, Buffer>();
  const add = (relative: string, above: readonly string[]): void => {
    const file = path.join(target, relative);
    if (!fs.statSync(file).isDirectory()) {
      files.set(relative, withUnixLineEnds(fs.readFileSync(file)));
      return;
    }
    const within = enterFolder(file, above, path.posix.join(shown, relative));
    for (const name of fs.readdirSync(file).sort())
      if (!IGNORED_FILES.has(name)) add(path.posix.join(relative, name), within);
  };
  add('', []);
  const digests = [...files].map(([name, bytes]) => [name.normalize(), sha256Hex(bytes)]);
  return { files, digest: sha256Hex(JSON.stringify(digests)) };
}
