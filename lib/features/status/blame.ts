import { append } from '../../core/data';
import type { Complaint, SyncError } from '../../delivery/status';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { WantedInstance } from './wanted';

interface Owned {
  readonly instance: string;
  readonly file: string;
  readonly object: KubeObject;
}

/** Flux: `Deployment/workers/billing dry-run failed`, and `ClusterRole/reader`. */
const SLASHED = /(?<![\w./-])[A-Z]\w*(?:\/[\w.:-]*\w){1,2}/g;
/** Argo CD: kubectl's own words, `Kind=Deployment" Name: "billing", Namespace: "workers"`. */
const PATCHED = /Kind=(\w+)"\s+Name: "([^"]+)", Namespace: "([^"]*)"/g;
/** The API server: `Deployment.apps "billing" is invalid`, and `deployments.apps "billing" is forbidden`. */
const QUOTED = /\b(\w+)(?:\.[\w.-]+)? "([^"]+)" is (?:invalid|forbidden)/g;
/** Both, for a file that cannot be read. */
const FILE = /[\w./-]+\.yaml\b/g;

const HIDDEN = "The message names a Secret and may quote its data, so it is not shown. Read the sync object's status.";

/** Finds the instances that an engine's errors are about. */
export class Blame {
  private readonly byName = new Map<string, Owned[]>();

  constructor(private readonly instances: readonly WantedInstance[]) {
    for (const { id, file, objects } of instances) {
      for (const object of objects) append(this.byName, object.metadata.name, { instance: id, file, object });
    }
  }

  /** One error for each object of ours that a complaint names, or else one with no instance. */
  errorsOf(sync: string, complaint: Complaint, folder: string): SyncError[] {
    const named = this.objectsIn(complaint, folder);
    const isSecret = /\b[Ss]ecrets?(?:\/| ")|Kind=Secret\b/;
    const mayQuoteData =
      complaint.object?.startsWith('Secret/') || named.some(({ object }) => object.kind === 'Secret');
    const isRefusal = isSecret.test(complaint.message) && /invalid|patch|dry-run/i.test(complaint.message);
    const message = mayQuoteData || isRefusal ? HIDDEN : complaint.message;
    if (named.length > 0) {
      return named.map(({ instance, object }) => ({ sync, instance, object: objectName(object), message }));
    }
    const paths = complaint.message.match(FILE) ?? [];
    const inFiles = this.instances.filter(({ file }) => paths.some((path) => `/${path}`.endsWith(`/${file}`)));
    if (inFiles.length > 0) return inFiles.map(({ id }) => ({ sync, instance: id, message }));
    return [{ sync, object: complaint.object, message }];
  }

  private objectsIn({ object, message }: Complaint, folder: string): Owned[] {
    const names = object
      ? [object]
      : [
          ...(message.match(SLASHED) ?? []),
          ...[...message.matchAll(PATCHED)].map(([, kind, name, namespace]) => `${kind}/${namespace}/${name}`),
        ];
    const exact = names.flatMap((full) => {
      const [kind, ...rest] = full.split('/');
      const [name = '', namespace] = rest.reverse();
      return (this.byName.get(name) ?? []).filter(({ object: { kind: own, metadata } }) => {
        // Argo CD gives cluster-scoped objects the destination's namespace.
        return own === kind && (metadata.namespace === undefined || metadata.namespace === namespace);
      });
    });
    if (exact.length > 0 || object) return [...new Set(exact)];
    const loose = [...message.matchAll(QUOTED)].flatMap(([, word = '', name = '']) => {
      const found = (this.byName.get(name) ?? []).filter(({ file, object: { kind } }) => {
        return file.startsWith(folder) && (word === kind || word === pluralOf(kind));
      });
      // With no namespace, a name that many tenants share points at none of them.
      return found.length === 1 ? found : [];
    });
    return [...new Set(loose)];
  }
}

function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
}
