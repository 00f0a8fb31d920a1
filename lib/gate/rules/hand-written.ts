import { isDeepStrictEqual } from 'node:util';
import { formatPath } from '../../core/data';
import type { FieldProblem } from '../../core/field';
import { isGenerated } from '../../formats/header';
import { isCustom } from '../../kubernetes/custom-kinds';
import { isCrd, type KubeObject, objectName } from '../../kubernetes/objects';
import { isClusterScoped } from '../../kubernetes/scope';
import { ClusterApi } from '../../kubernetes/validation/cluster-api';
import { clearTextFields, isEncrypted } from '../../secrets/objects';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';

const NO_NAMESPACE: FieldProblem = {
  severity: 'error',
  path: ['metadata', 'namespace'],
  message: 'the object has no namespace, and the sync objects supply none',
  hint: 'Give it one.',
};

const IN_CLEAR = { message: 'the Secret holds data in clear text', hint: 'Encrypt it with SOPS before you commit it.' };

/**
 * The new and changed objects of hand-written files that would stall their whole sync, or are Secrets in clear text. A
 * build checks the generated ones. One that stays as it is may have run for years, and holds up no other change.
 */
export function invalidHandWritten({ pairs, files, kubernetesVersion, installed = [] }: ChangeSet): Finding[] {
  let api: ClusterApi | undefined;
  return pairs.flatMap(({ before, after, to }) => {
    if (!after || !to || isGenerated(to.text) || isDeepStrictEqual(before, after)) return [];
    api ??= new ClusterApi(kubernetesVersion, [...installed, ...files.flatMap(({ objects }) => objects)].filter(isCrd));
    const toFinding = (type: Finding['type'], { path, message, hint }: Omit<FieldProblem, 'severity'>): Finding => {
      const place = {
        id: to.id,
        kind: after.kind,
        object: objectName(after),
        ...(path.length > 0 && { field: formatPath(path) }),
      };
      return { type, needs: 'hazard', ...place, message: `in ${to.path}, ${message}`, hint };
    };
    const secrets = clearTextFields(after).slice(0, 1);
    return [
      ...refusalsOf(after, api).map((problem) => toFinding('refused-update', problem)),
      ...secrets.map((path) => toFinding('plain-secret', { ...IN_CLEAR, path })),
    ];
  });
}

function refusalsOf(object: KubeObject, api: ClusterApi): FieldProblem[] {
  // The server only ever sees it decrypted.
  if (isEncrypted(object)) return [];
  const errors = api.check(object).filter(({ severity, isMistake }) => severity === 'error' || isMistake);
  if (errors.length > 0 || object.metadata.namespace) return errors;
  const isNamespaced = isCustom(object)
    ? Object(api.crdOf(object)?.spec).scope === 'Namespaced'
    : !isClusterScoped(object);
  return isNamespaced ? [NO_NAMESPACE] : [];
}
