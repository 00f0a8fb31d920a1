import pMap from 'p-map';
import { compareText, groupBy, toJson } from '../../core/data';
import { problemsOf } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, listSome } from '../../core/text';
import { ENGINES, engineNamed } from '../../delivery';
import { dryRunApply } from '../../exec/dry-run';
import type { ChangeSet } from '../../gate/change-set';
import { syncObjectFinder } from '../../gate/rules/units';
import { definedKinds } from '../../kubernetes/custom-kinds';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import type { ClusterComparison } from '../../output/compare';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedCluster, ResolvedInstance } from '../../resolve/model';
import { isEncrypted, isSecret } from '../../secrets/objects';
import { withoutSecrets } from '../../secrets/values';
import type { PlanGroup, PlanLive, PlanRefusal } from './model';

const AT_ONCE = 8;
const TIMEOUT_MS = 120_000;

/** A file that is new or differs. */
interface Changed {
  readonly id: string;
  readonly objects: readonly KubeObject[];
  readonly instance: ResolvedInstance | undefined;
  readonly syncObject: KubeObject | undefined;
}

/** What the server said of one object, without the object's own names. */
interface Answer {
  readonly id: string;
  readonly kind: string;
  readonly message: string;
}

/** Asks the clusters about a plan's changes, by server-side dry runs. */
export class LiveRun {
  private readonly changed = new Map<ResolvedCluster, Changed[]>();
  private readonly refused: Answer[] = [];
  private readonly unchecked: Answer[] = [];
  private readonly problems: Problem[] = [];
  private sent = 0;

  add({ cluster, instances }: RenderedCluster, { fresh }: ClusterComparison, change: ChangeSet): void {
    const byId = new Map(instances.map(({ instance }) => [instance.id, instance]));
    const syncObjectOf = syncObjectFinder(change);
    const files = fresh.map(({ id, objects, path }) => ({
      id,
      objects,
      instance: byId.get(id),
      syncObject: syncObjectOf({ path }),
    }));
    if (files.length > 0) this.changed.set(cluster, files);
  }

  /** Without `groups`, it sends every change. Its problems hold an error for each cluster that did not answer. */
  async run(groups: readonly PlanGroup[] | undefined): Promise<{ live: PlanLive; problems: Problem[] }> {
    const groupOf = new Map(groups?.flatMap((group) => group.instances.map((id) => [id, group] as const)));
    const unanswered: string[] = [];
    const ask = async ([cluster, files]: [ResolvedCluster, Changed[]]): Promise<void> => {
      try {
        await this.ask(cluster, files, (file) => (groups ? (groupOf.get(file.id) ?? shapeOf(file)) : file.id));
      } catch (thrown) {
        unanswered.push(cluster.name);
        for (const { message, hint } of problemsOf(thrown)) {
          this.problems.push(error(`the changes to ${cluster.name} are not checked: ${message}`, { hint }));
        }
      }
    };
    await pMap(this.changed, ask, { concurrency: AT_ONCE });
    const live = {
      sent: this.sent,
      refusals: grouped(this.refused),
      unchecked: grouped(this.unchecked),
      unanswered: unanswered.sort(),
    };
    const describe = ({ kind, instances }: PlanRefusal): string => `the ${kind} of ${listSome(instances, 3)}`;
    const problems = [
      ...this.problems,
      ...live.refusals.map((it) => error(`the server refuses ${describe(it)}: ${it.message}`)),
      ...live.unchecked.map((it) => warning(`a dry run cannot check ${describe(it)}: ${it.message}`)),
    ];
    return { live, problems };
  }

  private async ask(
    cluster: ResolvedCluster,
    files: readonly Changed[],
    groupOf: (file: Changed) => unknown,
  ): Promise<void> {
    const all = files.flatMap(({ objects }) => objects);
    const newCrds = new Set(definedKinds(all));
    const namespaces = new Set(all.flatMap(({ kind, metadata }) => (kind === 'Namespace' ? [metadata.name] : [])));
    // An instance whose namespace is already there can stand for its group, and one in a new namespace cannot.
    const isInNew = ({ objects }: Changed): boolean =>
      objects.some(({ metadata }) => namespaces.has(metadata.namespace ?? ''));
    const samples = new Map<unknown, string>();
    for (const file of [...files.filter((it) => !isInNew(it)), ...files.filter(isInNew)]) {
      const group = groupOf(file);
      if (!samples.has(group)) samples.set(group, file.id);
    }
    const ids = new Set(samples.values());
    const picked = files.filter(({ id }) => ids.has(id));

    const engine = cluster.delivery && engineNamed(cluster.delivery.engine);
    const { refusals, warnings } = await dryRunApply({
      context: cluster.definition.context ?? cluster.name,
      objects: picked.flatMap(({ objects }) => objects.filter((object) => !isEncrypted(object))),
      fieldManager: engine?.fieldManager ?? 'kubectl',
      timeoutMs: TIMEOUT_MS,
    });
    this.sent += ids.size;
    const hidden = (message: string): string =>
      picked.reduce(
        (text, { instance }) => (instance ? (withoutSecrets([error(text)], instance)[0] as Problem).message : text),
        message,
      );
    if (warnings.length > 0) {
      this.problems.push(
        warning(`${cluster.name} gives ${count(warnings.length, 'warning')}: ${hidden(listSome(warnings, 3))}`),
      );
    }
    for (const { id, objects, syncObject } of picked) {
      for (const object of objects) {
        const note = (list: Answer[], message: string): number => list.push({ id, kind: object.kind, message });
        const said = refusals.get(object);
        const update = {
          object,
          syncObject,
          isRefused: /immutable|updates to .* are forbidden|may not change/.test(said ?? ''),
        };
        if (isEncrypted(object)) note(this.unchecked, 'it is encrypted');
        else if (said === undefined) continue;
        else if (namespaces.has(/namespaces "(.*)" not found/.exec(said)?.[1] ?? '')) {
          note(this.unchecked, 'its namespace is not there yet');
        } else if (newCrds.has(groupKindOf(object))) note(this.unchecked, 'its CRD comes with this change');
        else if (!update.isRefused || !(engine ? [engine] : ENGINES).some((it) => it.recreates(update))) {
          note(this.refused, general(hidden(said), object));
        }
      }
    }
  }
}

/** Equal for new instances that differ only in their names. Another value or another namespace may get another verdict. */
function shapeOf({ id, objects, instance }: Changed): string {
  if (instance === undefined) return id;
  const name = id.slice(id.lastIndexOf('/') + 1);
  const words = new RegExp(`(?<![a-z\\d])${name.replaceAll('.', '\\.')}(?![a-z\\d])`, 'g');
  return `${objects.map(({ metadata }) => metadata.namespace)} ${toJson(objects).replace(words, '<name>')}`;
}

/** Takes out what differs between instances. What a server says of a Secret may quote its data. */
function general(message: string, object: KubeObject): string {
  const { name, namespace } = object.metadata;
  const text = message.replaceAll(`"${name}"`, '<name>').replaceAll(`"${namespace}"`, '<namespace>');
  return isSecret(object) ? text.replace(/(denied (?:the )?request:|Invalid value:).*/s, '$1 <secret>') : text;
}

function grouped(answers: readonly Answer[]): PlanRefusal[] {
  return groupBy(answers, ({ kind, message }) => `${kind}\n${message}`)
    .map((same) => {
      const { kind, message } = same[0] as Answer;
      return { kind, message, instances: [...new Set(same.map(({ id }) => id))].sort() };
    })
    .sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
}
