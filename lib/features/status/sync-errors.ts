import { append } from '../../core/data';
import type { EngineError } from '../../delivery/status';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { WantedInstance } from './wanted';

/** What the engine reports as wrong. */
export interface SyncError {
  /** The sync object, as `Kind/namespace/name`. */
  readonly sync: string;
  /** The id of the instance that holds `object`. */
  readonly instance?: string;
  /** As `Kind/namespace/name`. */
  readonly object?: string;
  readonly message: string;
}

interface Owned {
  readonly instance: string;
  readonly file: string;
  readonly object: KubeObject;
}

// The forms in which an error's message names an object.
/** `Deployment/workers/billing dry-run failed`, and `ClusterRole/reader`. */
const SLASHED = /(?<![\w./-])[A-Z]\w*(?:\/[\w.:-]*\w){1,2}/g;
/** From kubectl: `Kind=Deployment" Name: "billing", Namespace: "workers"`. */
const PATCHED = /Kind=(\w+)"\s+Name: "([^"]+)", Namespace: "([^"]*)"/g;
/** From the API server: `Deployment.apps "billing" is invalid`, and `deployments.apps "billing" is forbidden`. */
const QUOTED = /\b(\w+)(?:\.[\w.-]+)? "([^"]+)" is (?:invalid|forbidden)/g;
/** For a file that cannot be read. */
const FILE = /[\w./-]+\.yaml\b/g;

const HIDDEN = "The message names a Secret and may quote its data, so it is not shown. Read the sync object's status.";

/** Finds the instances that an engine's errors are about. */
export class ErrorLocator {
  private readonly byName = new Map<string, Owned[]>();

  constructor(private readonly instances: readonly WantedInstance[]) {
    for (const { id, file, objects } of instances) {
      for (const object of objects) append(this.byName, object.metadata.name, { instance: id, file, object });
    }
  }

  /** One error for each object of ours that the engine's error names, or else one with no instance. */
  errorsOf(sync: string, engineError: EngineError, folder: string): SyncError[] {
    const named = this.objectsIn(engineError, folder);
    const isSecret = /\b[Ss]ecrets?(?:\/| ")|Kind=Secret\b/;
    const mayQuoteData =
      engineError.object?.startsWith('Secret/') || named.some(({ object }) => object.kind === 'Secret');
    const isRefusal = isSecret.test(engineError.message) && /invalid|patch|dry-run/i.test(engineError.message);
    const message = mayQuoteData || isRefusal ? HIDDEN : engineError.message;
    if (named.length > 0) {
      return named.map(({ instance, object }) => ({ sync, instance, object: objectName(object), message }));
    }
    const paths = engineError.message.match(FILE) ?? [];
    const inFiles = this.instances.filter(({ file }) => paths.some((path) => `/${path}`.endsWith(`/${file}`)));
    if (inFiles.length > 0) return inFiles.map(({ id }) => ({ sync, instance: id, message }));
    return [{ sync, object: engineError.object, message }];
  }

  private objectsIn({ object, message }: EngineError, folder: string): Owned[] {
    const patched = [...message.matchAll(PATCHED)].map(([, kind, name, namespace]) => `${kind}/${namespace}/${name}`);
    const names = object ? [object] : [...(message.match(SLASHED) ?? []), ...patched];
    const exact = names.flatMap((full) => {
      const [kind, ...rest] = full.split('/');
      const [name = '', namespace] = rest.reverse();
      return (this.byName.get(name) ?? []).filter(({ object: { kind: own, metadata } }) => {
        // An engine may report a cluster-scoped object with a namespace.
        return own === kind && (metadata.namespace === undefined || metadata.namespace === namespace);
      });
    });
    if (exact.length > 0 || object) return [...new Set(exact)];
    const loose = [...message.matchAll(QUOTED)].flatMap(([, word = '', name = '']) => {
      const found = (this.byName.get(name) ?? []).filter(({ file, object: { kind } }) => {
        return file.startsWith(folder) && (word === kind || word === pluralOf(kind));
      });
      // This form has no namespace, so it identifies an object only if no other has its name.
      return found.length === 1 ? found : [];
    });
    return [...new Set(loose)];
  }
}

function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
}
