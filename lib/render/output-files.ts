import { FleetError } from '../core/errors';
import type { Problem } from '../core/problem';
import { instanceFolder } from '../delivery/layout';
import type { Split } from '../delivery/settings';
import { type Header, writeHeader } from '../formats/header';
import { writeYaml } from '../formats/yaml-writer';
import type { KubeObject } from '../kubernetes/objects';
import { maskedValues, withoutSecrets } from '../secrets/values';
import type { OutputFile, RenderedCluster, RenderedInstance } from './model';

/** The files of a cluster's folder. Objects that YAML cannot hold are added to `problems`. */
export function outputFiles({ cluster, instances, shared }: RenderedCluster, problems: Problem[]): OutputFile[] {
  const files = shared.map(({ name, path, objects }) =>
    fileOf(path ?? `_fleet/${name}.yaml`, { id: `${cluster.name}/_fleet/${name}` }, objects),
  );
  for (const rendered of instances) {
    try {
      files.push(instanceFile(rendered, cluster.delivery?.split));
    } catch (thrown) {
      if (!FleetError.isFleetError(thrown)) throw thrown;
      const { instance } = rendered;
      problems.push(
        ...withoutSecrets(thrown.problems, instance).map((problem) => ({ ...problem, instance: instance.id })),
      );
    }
  }
  return files;
}

function instanceFile({ instance, objects }: RenderedInstance, split: Split | undefined): OutputFile {
  const { id, template, name, expiresAt, stage } = instance;
  return fileOf(
    `${instanceFolder(template.name, name, split)}/${name}.yaml`,
    { id, release: stage.release, expiresAt, values: maskedValues(instance) },
    objects,
  );
}

function fileOf(path: string, header: Header, objects: readonly KubeObject[]): OutputFile {
  return { path, id: header.id, text: writeHeader(header) + writeYaml(objects), objects };
}
