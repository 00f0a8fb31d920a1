import { ALLOW_UNDEFINED, allowsUndefined, asWarning } from '../constructs/missing-values';
import { displaySource } from '../core/call-site';
import { type FieldPath, formatPath, memoize } from '../core/data';
import { error, type Problem, type ProblemDetails } from '../core/problem';
import { isCrd, type KubeObject, objectName } from '../kubernetes/objects';
import type { RenderedCluster, RenderedInstance } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';
import { predatesChecks } from '../resolve/rollout/waves';

const UNDEFINED = 'undefined';
const OBJECT = '[object Object]';

/** Longer text is a file or a script, and the words are common in those. */
const MAX_LENGTH = 2048;

/** Text with spaces may be a script too, so only its hosts are searched: in a URL, or with at least three labels. */
const HOSTS = /(?<=:\/\/)[\w.:@-]+|(?<![\w.-])(?:[a-z\d-]+\.){2,}[a-z]{2,}(?![\w.(-])/g;

/** cdk8s-plus itself puts a missing namespace into the names of the NetworkPolicies of `connections`. */
const STOCK_NAMES = /allow-?(?:in|e)gressundefined/g;

const HINT = `Give the label, value or variable that it is made from. If the text is meant, add the annotation ${ALLOW_UNDEFINED}: "true".`;

/** Finds what JavaScript writes when a missing value, or a map, is put into a host, a name, an image or the like. */
export function checkSplicedText({ cluster, instances, shared }: RenderedCluster, { fleet }: RenderRun): Problem[] {
  const problems: Problem[] = [];
  function check(objects: readonly KubeObject[], details: () => ProblemDetails, isLenient = false): void {
    for (const object of objects) {
      if (isCrd(object) || allowsUndefined(object)) continue;
      const found = findSplice(object, fleet);
      if (found === undefined) continue;
      // The text is not shown, since the rest of it may be secret.
      const place = { ...details(), object: objectName(object), field: formatPath(found.path), hint: HINT };
      const problem = error(`holds the text "${found.word}" in place of a value`, place);
      problems.push(isLenient ? asWarning(problem) : problem);
    }
  }
  const isLenient = ({ instance }: RenderedInstance): boolean => predatesChecks(instance.stage);
  // A Namespace is named by the instances in it.
  const oldNamespaces = new Set(instances.filter(isLenient).map(({ instance }) => `namespace-${instance.namespace}`));
  for (const { name, objects } of shared) {
    check(objects, () => ({ instance: `${cluster.name}/_fleet/${name}` }), oldNamespaces.has(name));
  }
  for (const rendered of instances) {
    const { template, id } = rendered.instance;
    const details = (): ProblemDetails => ({ ...displaySource(fleet.folder, template.locate()), instance: id });
    check(rendered.objects, details, isLenient(rendered));
  }
  return problems;
}

interface Splice {
  readonly path: FieldPath;
  readonly word: string;
}

/** It sees every value of the fleet, so a path is made only on the way back from a find. */
function findSplice(value: unknown, fleet: ResolvedFleet): Splice | undefined {
  if (typeof value === 'string') {
    const word = splicedWord(value, fleet);
    return word === undefined ? undefined : { path: [], word };
  }
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const found = findSplice(value[index], fleet);
      if (found !== undefined) return { ...found, path: [index, ...found.path] };
    }
    return undefined;
  }
  for (const key in value) {
    const found = findSplice((value as Record<string, unknown>)[key], fleet);
    if (found !== undefined) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}

function splicedWord(text: string, fleet: ResolvedFleet): string | undefined {
  if (text.length < UNDEFINED.length || text.length > MAX_LENGTH) return undefined;
  if (text.includes(OBJECT)) return /\s/.test(text.replaceAll(OBJECT, '')) ? undefined : OBJECT;
  if (!text.includes(UNDEFINED)) return undefined;
  const searched = /\s/.test(text) ? (text.match(HOSTS) ?? []).join(' ') : text.replace(STOCK_NAMES, ' ');
  const rest = writtenWords(fleet).reduce((left, word) => left.replaceAll(word, ' '), searched);
  return rest.includes(UNDEFINED) ? UNDEFINED : undefined;
}

/**
 * Words such as `undefined-labs` that somebody has typed, in a data file or in a template's `render`. They count for the
 * whole fleet, since one instance can list the others. What the fleet's own code computes may itself be spliced.
 */
const writtenWords = memoize(({ clusters, unmanaged }: ResolvedFleet): string[] => {
  const texts = new Set<string>();
  const names: string[] = [];
  for (const { definition, instances } of [...clusters, ...unmanaged]) {
    if (/\.ya?ml$/.test(definition.locate()?.file ?? ''))
      texts.add(JSON.stringify([definition.name, definition.labels]));
    for (const { template, declared } of instances) {
      texts.add(String(template.props.render));
      if (declared.adjustment) texts.add(JSON.stringify(declared.adjustment.props));
      if (declared.origin === undefined) continue;
      texts.add(JSON.stringify(declared.props));
      names.push(declared.name);
    }
  }
  const words = [...texts].flatMap((text) => text.split(/[^\w-]+/)).filter((word) => word !== UNDEFINED);
  return [...new Set([...words, ...names].filter((word) => word.includes(UNDEFINED)))].sort(
    (a, b) => b.length - a.length,
  );
}, new WeakMap());
