import { displaySource } from '../../core/call-site';
import { type FieldPath, formatPath } from '../../core/data';
import { error, type Problem } from '../../core/problem';
import type { ResolvedDelivery } from '../../delivery/model';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { OutputFile, RenderedCluster } from '../../render/model';
import { isEncrypted, isSecret } from '../../secrets/objects';
import { withoutSecrets } from '../../secrets/values';

const LOCAL_CONFIG = 'config.kubernetes.io/local-config';
/** kustomize parses its own JSON as YAML, which refuses or rewrites these. */
const UNCARRIED = /[\x7f-\x9f\ufffe\uffff]/;
const LONGEST_KEY = 1022;

/** Finds what the cluster's engine would drop, change or fail on, though an API server would take it. */
export function checkContents(
  { cluster, instances }: RenderedCluster,
  files: readonly OutputFile[],
  root: string,
): Problem[] {
  const { delivery } = cluster;
  if (delivery === undefined) return [];
  return files.flatMap((file) => {
    const problems = delivery.engine === 'flux' ? underFlux(file, delivery) : underArgo(file);
    if (problems.length === 0) return [];
    const instance = instances.find((rendered) => rendered.instance.id === file.id)?.instance;
    const place = { ...displaySource(root, instance?.declared.locate()), instance: file.id };
    return (instance ? withoutSecrets(problems, instance) : problems).map((problem) => ({ ...place, ...problem }));
  });
}

function underArgo({ objects }: OutputFile): Problem[] {
  return objects
    .filter(isEncrypted)
    .map((object) =>
      fault(
        object,
        ['sops'],
        'Argo CD cannot decrypt what SOPS encrypted',
        'Refer to a Secret that is made elsewhere.',
      ),
    );
}

function underFlux({ objects }: OutputFile, { settings }: ResolvedDelivery): Problem[] {
  const problems: Problem[] = [];
  for (const object of objects) {
    if ((object.metadata.annotations?.[LOCAL_CONFIG] ?? 'false') !== 'false') {
      const message = 'Flux leaves out an object with this annotation, and prunes it';
      problems.push(fault(object, ['metadata', 'annotations', LOCAL_CONFIG], message, 'Remove the annotation.'));
    }
    if (isEncrypted(object) && settings.decryption === undefined) {
      const hint = "Set decryption: { secretRef: '<the Secret with the key>' } in the delivery.";
      problems.push(fault(object, ['sops'], 'SOPS encrypted this object, and Flux is not set to decrypt it', hint));
    }
    const path = uncarriedField(object);
    if (path !== undefined) {
      const message = `Flux builds with kustomize, which loses a key that is "<<" or over ${LONGEST_KEY} characters, and the characters U+007F to U+009F, U+FFFE and U+FFFF`;
      const hint = `Change the text, or put it in ${isSecret(object) ? 'data' : "a ConfigMap's binaryData"}, as base64.`;
      problems.push(fault(object, path, message, hint));
    }
  }
  return problems;
}

/** The first field that kustomize does not carry. For a key, it is the map that has it. */
function uncarriedField(value: unknown): FieldPath | undefined {
  if (typeof value === 'string') return UNCARRIED.test(value) ? [] : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const below = uncarriedField(value[index]);
      if (below !== undefined) return [index, ...below];
    }
    return undefined;
  }
  for (const key in value) {
    if (key === '<<' || key.length > LONGEST_KEY || UNCARRIED.test(key)) return [];
    const below = uncarriedField(value[key as keyof typeof value]);
    if (below !== undefined) return [key, ...below];
  }
  return undefined;
}

function fault(object: KubeObject, path: FieldPath, message: string, hint: string): Problem {
  return error(message, { object: objectName(object), field: formatPath(path), hint });
}
