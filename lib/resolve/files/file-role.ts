import type { Origin } from '../../config/instance';
import { fail } from '../../core/errors';
import { closest, suggest } from '../../core/text';

export interface FileRole {
  readonly cluster: string;
  /** Absent for `cluster.yaml`. */
  readonly template?: string;
  /** Given for a file that holds one instance. */
  readonly name?: string;
  readonly format: Origin['format'];
  /** True for the cluster settings that `discover` writes. */
  readonly isDiscovered?: boolean;
}

const LOOKS_LIKE_DATA = /\.(?:ya?ml|json[5cl]?|[ct]sv|xls[xm]?|ods|numbers|toml)(?:\.|$)/i;
const LAYOUT = 'Data files are clusters/<cluster>/<template>.yaml (or .json, .csv) and …/<template>/<name>.yaml.';

/** What a file's path says that it holds. One that looks like data and would not be read is refused. */
export function roleOf(file: string, templates: readonly string[]): FileRole | undefined {
  const [, cluster = '', ...below] = file.split('/');
  const base = file.slice(file.lastIndexOf('/') + 1);
  if (below.length === 1 && base === 'cluster.discovered.yaml') return { cluster, format: 'yaml', isDiscovered: true };
  const [stem = '', ...endings] = base.split('.');
  const ending = endings.join('.').toLowerCase();
  const stems = [...templates, 'cluster'];
  const owner = below.length === 1 ? stem : (below[0] ?? stem);
  if (!LOOKS_LIKE_DATA.test(base) && closest(owner, stems) === undefined) return undefined;
  if (below.length === 0 || below.length > 2) fail('no data file is read at this depth', { file, hint: LAYOUT });
  const isSettings = below.length === 1 && stem === 'cluster';
  if (!isSettings && !templates.includes(owner)) {
    const hint = `${suggest(owner, below.length === 1 ? stems : templates)} Other files go in clusters/${cluster}/files/.`;
    fail(`the fleet has no template "${owner}"`, { file, hint });
  }
  const allowed = ['yaml', 'yml', 'json', ...(below.length === 1 && !isSettings ? ['csv'] : [])];
  if (!allowed.includes(ending)) {
    const meant = allowed.find((one) => ending.split('.').includes(one));
    const hint = meant ? `Rename it to ${stem}.${meant}.` : `Save it as one of: .${allowed.join(', .')}.`;
    fail(`a file named "${base}" is not read`, { file, hint });
  }
  const format = ending === 'yml' ? 'yaml' : (ending as Origin['format']);
  return isSettings ? { cluster, format } : { cluster, format, template: owner, ...(below[1] && { name: stem }) };
}
