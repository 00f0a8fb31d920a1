import { problemsOf } from '../core/errors';
import type { Problem } from '../core/problem';
import { applyOptionsFor } from '../delivery/apply-options';
import { instanceFolder } from '../delivery/layout';
import { type Header, writeHeader } from '../formats/header';
import { writeYaml } from '../formats/yaml-writer';
import type { KubeObject } from '../kubernetes/objects';
import { HEAD, OBJECTS_ANNOTATION } from '../resolve/releases/names';
import type { Stage } from '../resolve/rollout/model';
import { maskedValues, withoutSecrets } from '../secrets/values';
import type { OutputFile, RenderedCluster } from './model';

/** The files of a cluster's folder. Objects that YAML cannot hold are added to `problems`. */
export function outputFiles({ cluster, instances, shared }: RenderedCluster, problems: Problem[]): OutputFile[] {
  const withOptions = applyOptionsFor(cluster.delivery, [...shared, ...instances]);
  const files = shared.map(({ name, path, objects }) =>
    fileOf(path ?? `_fleet/${name}.yaml`, { id: `${cluster.name}/_fleet/${name}` }, withOptions(objects)),
  );
  for (const { instance, objects } of instances) {
    const { id, template, name, expiresAt, stage } = instance;
    const path = `${instanceFolder(template.name, name, cluster.delivery?.split)}/${name}.yaml`;
    if (instance.stored) {
      files.push({ path, id, text: instance.stored.text, objects: instance.stored.objects });
      continue;
    }
    try {
      const ephemeral = instance.declared.origin?.isEphemeral;
      const header = { id, release: stage.release, expiresAt, ephemeral, values: maskedValues(instance) };
      files.push(fileOf(path, header, withCount(withOptions(objects), stage)));
    } catch (thrown) {
      problems.push(...withoutSecrets(problemsOf(thrown), instance).map((problem) => ({ ...problem, instance: id })));
    }
  }
  return files;
}

/**
 * A soak counts from the last write to an instance's live objects, and a removal writes to none. In a pinned wave the
 * release's annotation does. On the working copy that is always `head`, so the number of objects takes its part.
 */
function withCount(objects: readonly KubeObject[], { release, wave, rollout }: Stage): readonly KubeObject[] {
  if (release !== HEAD || !rollout.waves.some(({ name, soakMs }) => name === wave && soakMs > 0)) return objects;
  return objects.map((object, index) => {
    if (index > 0) return object;
    const annotations = { ...object.metadata.annotations, [OBJECTS_ANNOTATION]: String(objects.length) };
    return { ...object, metadata: { ...object.metadata, annotations } };
  });
}

function fileOf(path: string, header: Header, objects: readonly KubeObject[]): OutputFile {
  return { path, id: header.id, text: writeHeader(header) + writeYaml(objects), objects };
}
