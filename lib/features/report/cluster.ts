import { displaySource } from '../../core/call-site';
import type { StringMap } from '../../core/data';
import { toJson } from '../../core/data';
import { nodeOf } from '../../core/schema-node';
import { writeYaml } from '../../formats/yaml-writer';
import type { KubeObject } from '../../kubernetes/objects';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedCluster, ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { explainValues } from '../../resolve/values/explain';
import { maskObject } from '../../secrets/objects';
import { hideSecrets, secretTexts } from '../../secrets/values';
import type { ClusterStatus } from '../status';
import { pack } from './page';

/** A line of the page's table. It holds what can be searched; the rest is in its cluster's details. */
interface ReportRow {
  readonly id: string;
  readonly namespace: string;
  readonly labels: StringMap;
  readonly wave?: string;
  readonly release?: string;
  readonly held?: true;
  readonly expiresAt?: string;
  readonly expired?: true;
  /** As `queue=billing replicas=2`. */
  readonly values: string;
}

/** A cluster's part of the page. */
interface ReportedCluster {
  readonly cluster: ResolvedCluster;
  readonly rows: readonly ReportRow[];
  readonly details: string;
  /** For masking the cluster's status. They are never written to the page. */
  readonly secrets: readonly string[];
}

/** Describes a cluster's instances, expired ones too, and packs their details. */
export function reportCluster({ cluster, instances }: RenderedCluster, fleet: ResolvedFleet): ReportedCluster {
  const rows: ReportRow[] = [];
  const details: Record<string, unknown> = {};
  const allSecrets = new Set<string>();

  function add(instance: ResolvedInstance, objects: readonly KubeObject[], expired?: true): void {
    const { id, namespace, labels, stage, expiresAt, declared, ignoredValues } = instance;
    const secrets = secretTexts(nodeOf(instance.template.values), instance.values);
    for (const secret of secrets) allSecrets.add(secret);
    const origins = explainValues(instance, fleet.folder);
    const values = origins.map(({ path, value }) => `${path}=${formatValue(value)}`).join('  ');
    const held = stage.isHeld || undefined;
    rows.push({ id, namespace, labels, wave: stage.wave, release: stage.release, held, expiresAt, expired, values });
    details[id] = {
      ...displaySource(fleet.folder, declared.locate()),
      origins,
      ignoredValues,
      objects: objects.map((object) => describeObject(maskObject(object, secrets))),
    };
  }

  for (const { instance, objects } of instances) add(instance, objects);
  for (const placed of cluster.expired) {
    // Synth never reads an expired instance's values, so a problem in them is ignored here too.
    const instance = fleet.resolveInstance(placed, []);
    if (instance) add(instance, [], true);
  }
  return { cluster, rows, details: pack(details), secrets: [...allSecrets].sort((a, b) => b.length - a.length) };
}

/** A server's message may quote the object that it refused. */
export function maskStatus(status: ClusterStatus, secrets: readonly string[]): ClusterStatus {
  const hide = <T extends { readonly reason?: string }>(item: T): T =>
    item.reason === undefined ? item : { ...item, reason: hideSecrets(item.reason, secrets) };
  return {
    ...hide(status),
    syncs: status.syncs.map(hide),
    errors: status.errors.map((error) => ({ ...error, message: hideSecrets(error.message, secrets) })),
    instances: status.instances.map(hide),
  };
}

function describeObject(object: KubeObject): { kind: string; name?: string; yaml: string } {
  return { kind: object.kind, name: object.metadata.name, yaml: writeYaml([object]).replace(/^---\n/, '') };
}

function formatValue(value: unknown): string {
  return typeof value === 'object' ? toJson(value) : String(value);
}
