import { type FieldPath, formatPath, isMap } from '../../core/data';
import { error, type Problem } from '../../core/problem';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { RenderedCluster } from '../../render/model';
import { isSecret } from '../../secrets/objects';
import { hideSecrets, textsOf } from '../../secrets/texts';
import { recordedMarks } from '../../secrets/values';

/** A shorter text counts only as a whole word, since a hash or a name may hold it by chance. */
const SHORTEST_DISTINCTIVE = 12;
/** A shorter one is anywhere by chance. */
const SHORTEST = 4;
const BASE64 = /[A-Za-z\d+/]{8,}/g;

const HINT = 'Refer to the Secret that holds it. If anyone may read it, mark it { hidden: true } instead.';

interface Secret {
  readonly name: string;
  readonly texts: readonly string[];
}

/**
 * Finds secret values in what the user's code did to a `ClusterFleet`. That code cannot be run again with stand-ins, as
 * a template is, so each text that the templates did not give is searched for the values in their common encodings.
 */
export class CopiedSecrets {
  readonly #secrets: Secret[];
  /** The texts that the templates gave, which have been traced. */
  readonly #traced = new Set<string>();

  constructor(untouched: readonly RenderedCluster[]) {
    this.#secrets = untouched
      .flatMap(({ instances }) => instances)
      .flatMap(({ instance: { id, values } }) =>
        recordedMarks(values)
          .filter(({ mark }) => mark === 'secret')
          .map((one) => ({
            name: `${formatPath(['values', ...one.path])} of ${id}`,
            texts: textsOf([one]).filter((text) => text.length >= SHORTEST),
          })),
      );
    if (this.#secrets.length === 0) return;
    for (const { objects } of untouched.flatMap(filesOf)) {
      for (const object of objects) for (const [text] of readableTexts(object)) this.#traced.add(text);
    }
  }

  problemsIn(rendered: RenderedCluster): Problem[] {
    if (this.#secrets.length === 0) return [];
    return filesOf(rendered).flatMap(({ id, objects }) => objects.flatMap((object) => this.#firstIn(object, id)));
  }

  #firstIn(object: KubeObject, instance: string): Problem[] {
    for (const [text, path] of readableTexts(object)) {
      const secret = this.#traced.has(text) ? undefined : this.#secretIn(text);
      if (secret === undefined) continue;
      const all = this.#secrets.flatMap(({ texts }) => texts);
      return [
        error(`a change through the ClusterFleet would make the secret ${secret.name} readable in dist/`, {
          instance,
          object: path[0] === 'metadata' ? object.kind : hideSecrets(objectName(object), all),
          field: hideSecrets(formatPath(path), all),
          hint: HINT,
        }),
      ];
    }
    return [];
  }

  #secretIn(text: string): Secret | undefined {
    const decoded = (text.match(BASE64) ?? []).map((run) => Buffer.from(run, 'base64').toString());
    const searched = [text, ...decoded].join('\n');
    // A weak password, such as `postgres`, may be a word that the templates' objects show anyway.
    const isPublic = (secret: string): boolean => [...this.#traced].some((traced) => holds(traced, secret));
    return this.#secrets.find(({ texts }) => texts.some((secret) => holds(searched, secret) && !isPublic(secret)));
  }
}

function holds(text: string, secret: string): boolean {
  if (!text.includes(secret)) return false;
  if (secret.length >= SHORTEST_DISTINCTIVE) return true;
  const parts = text.split(secret);
  return parts.slice(1).some((after, index) => !/[a-z\d]$/i.test(parts[index] ?? '') && !/^[a-z\d]/i.test(after));
}

function filesOf({ cluster, instances, shared }: RenderedCluster): { id: string; objects: readonly KubeObject[] }[] {
  return [
    ...instances.map(({ instance, objects }) => ({ id: instance.id, objects })),
    ...shared.map(({ name, objects }) => ({ id: `${cluster.name}/_fleet/${name}`, objects })),
  ];
}

/** Whether a Secret's data may be in clear text is a check of its own. */
function readableTexts(object: KubeObject): Iterable<[string, FieldPath]> {
  return textsIn(isSecret(object) ? { ...object, data: undefined, stringData: undefined } : object, []);
}

/** A key is reported at its map, so that the path does not show it. */
function* textsIn(value: unknown, path: FieldPath): Iterable<[string, FieldPath]> {
  if (typeof value === 'string') yield [value, path];
  if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* textsIn(item, [...path, index]);
  if (!isMap(value)) return;
  for (const [key, item] of Object.entries(value)) {
    yield [key, path];
    yield* textsIn(item, [...path, key]);
  }
}
