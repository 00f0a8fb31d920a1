import { displaySource } from '../../../core/call-site';
import { append } from '../../../core/data';
import { type Header, isGenerated, readHeader } from '../../../formats/header';
import type { Finding } from '../../../gate/findings';
import { type HazardType, restartsPods } from '../../../gate/hazards';
import type { ObjectPair } from '../../../gate/pair-objects';
import type { KubeObject } from '../../../kubernetes/objects';
import { type ClusterComparison, changesOf, type FormerFile } from '../../../output/compare';
import type { Project } from '../../../project/project';
import type { RenderedCluster } from '../../../render/model';
import type { ResolvedInstance } from '../../../resolve/model';
import { HIDDEN, hideSecrets } from '../../../secrets/values';
import type { PlanHazard } from '../model';
import type { ChangedFile } from './changed-file';
import { describeHeader, describePair, describeRelease, differencesOf } from './describe-changes';
import { hideFormer } from './former-names';
import type { ChangeGrouper } from './group-changes';
import type { FateFinder } from './removals';
import { hiddenTexts, type InstanceSecrets, secretsOf } from './secrets';

/** Hides one instance's secrets, old and new, in a message. */
export type Hide = (text: string) => string;

interface ClusterPlan {
  /** For the ids that have hazards. */
  readonly hideById: ReadonlyMap<string, Hide>;
  readonly hazards: readonly PlanHazard[];
  /** For each workload that replaces its pods, the id of its file. */
  readonly restarts: readonly string[];
}

/** Adds a cluster's changes to `grouper`. `rendered` is absent for one that has left the fleet. */
export function planCluster(
  comparison: ClusterComparison & { readonly pairs: readonly ObjectPair[]; readonly fateOf: FateFinder },
  findings: readonly Finding[],
  rendered: RenderedCluster | undefined,
  grouper: ChangeGrouper,
  { root, fleet }: Project,
): ClusterPlan {
  const { unchanged, fresh, former, pairs, fateOf } = comparison;
  const pairsById = new Map<string, ObjectPair[]>();
  for (const pair of pairs) {
    for (const id of new Set([pair.to?.id, pair.from?.id])) if (id !== undefined) append(pairsById, id, pair);
  }
  const oldFiles = new Map(former.map((file) => [file.id, file]));
  const newFiles = new Map([...unchanged, ...fresh].map((file) => [file.id, file]));
  const resolved = new Map(rendered?.instances.map(({ instance }) => [instance.id, instance]));
  const dangers = findings.filter(({ needs }) => needs !== 'delete' && needs !== 'unstaged');
  const endangered = new Set(dangers.map(({ id }) => id));
  const hideById = new Map<string, Hide>();
  const templates = new Map(fleet.templates.map((template) => [template.name, template]));

  for (const [id, action] of changesOf(comparison)) {
    const instance = resolved.get(id);
    const oldFile = oldFiles.get(id);
    const newText = newFiles.get(id)?.text;
    const [oldHeader, newHeader] = headersOf(oldFile, newText);
    const template = templates.get(id.split('/')[1] as string);
    const oldText = oldFile?.text ?? '';
    const file: ChangedFile = { id, template, instance, oldText, newText: newText ?? '', oldHeader, newHeader };
    const own = (pairsById.get(id) ?? []).map((pair) => ({ ...pair, differences: differencesOf(pair, file) }));
    const ownSecrets = secretsOf(file, own);
    const hidden = [...ownSecrets.texts];
    // No template says what a new hand-written file holds, so its objects are listed.
    const isListed = action === 'changed' || (action === 'added' && !isGenerated(file.newText));

    const changes = own.flatMap((pair) => {
      const formerOwner = pair.from?.id === id ? undefined : pair.from;
      // The file that a moved object comes from was rendered with its own secrets.
      const secrets: InstanceSecrets = formerOwner?.text.includes(HIDDEN)
        ? { ...ownSecrets, earlier: 'unknown' }
        : ownSecrets;
      const isLive = pair.before !== undefined && pair.after !== undefined;
      const shown = isListed || (action === 'added' && isLive) ? describePair(pair, id, secrets) : [];
      if (endangered.has(id)) hidden.push(...hiddenTexts(pair.differences, shown));
      const fate = pair.before && pair.from && !pair.after ? fateOf(pair.before, pair.from) : undefined;
      return fate ? shown.map((change) => ({ ...change, fate })) : shown;
    });
    if (endangered.has(id)) hideById.set(id, hiderOf(hidden, ownSecrets));
    if (action === 'changed') {
      changes.push(...describeHeader(file, changes.length === 0, ownSecrets));
      changes.unshift(...describeRelease(file));
    }
    if (changes.length === 0) continue;
    const namespace = instance?.namespace ?? namespaceOf(own[0]?.after);
    grouper.add({ id, namespace, oldValues: oldHeader?.values, newValues: newHeader?.values }, changes);
  }
  return {
    hideById,
    hazards: dangers.map((it) => toPlanHazard(it, resolved.get(it.id), hideById.get(it.id) ?? String, root)),
    restarts: pairs.flatMap(({ before, after, to }) => (to && restartsPods(before, after) ? to.id : [])),
  };
}

function hiderOf(texts: string[], { former }: InstanceSecrets): Hide {
  texts.sort((a, b) => b.length - a.length);
  return (text) => hideSecrets(hideFormer(text, former), texts);
}

/** The old and the new header. They are the same object if their text is the same. */
function headersOf(old: FormerFile | undefined, text: string | undefined): [Header | undefined, Header | undefined] {
  const oldHeader = old && readHeader(old.text, old.source);
  if (text === undefined) return [oldHeader, undefined];
  const end = text.indexOf('\n---\n');
  const isSame = end > 0 && old?.text.startsWith(text.slice(0, end + 5));
  return [oldHeader, isSame ? oldHeader : readHeader(text, '')];
}

function namespaceOf(object: KubeObject | undefined): string | undefined {
  return object?.kind === 'Namespace' ? object.metadata.name : object?.metadata.namespace;
}

function toPlanHazard(hazard: Finding, instance: ResolvedInstance | undefined, hide: Hide, root: string): PlanHazard {
  const { type, needs, id, object, field, message, hint = '' } = hazard;
  return {
    type: type as HazardType,
    ...(needs !== undefined && { needs: needs as PlanHazard['needs'] }),
    severity: 'warning',
    ...displaySource(root, instance?.declared.locate()),
    instance: id,
    object: hide(object),
    ...(field !== undefined && { field: hide(field) }),
    message: hide(message),
    hint: hide(hint),
  };
}
