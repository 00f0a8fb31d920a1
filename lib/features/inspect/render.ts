import { type Problem, warning } from '../../core/problem';
import { instanceFile } from '../../fleet/instance-file';
import { writeYaml } from '../../formats/yaml-writer';
import type { KubeObject } from '../../kubernetes/objects';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import { clearTextFields, isSecret, maskObject } from '../../secrets/objects';
import { textsOf } from '../../secrets/texts';
import { HIDDEN, recordedMarks } from '../../secrets/values';

export interface RenderOptions extends CommandOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
  /** Renders it from its template's working copy, even if it is pinned to a release. */
  readonly head?: boolean;
}

export interface RenderResult {
  readonly id: string;
  /** Where a synth writes it, from the project's folder. */
  readonly file: string;
  /** What it was rendered from, if its template has releases. `head` is the working copy. */
  readonly release?: string;
  /** The text of that file, with secrets hidden. */
  readonly yaml: string;
  /** Whether anything in the objects is hidden. If so, `yaml` must not be applied. */
  readonly hasHidden: boolean;
  /** The warnings about this instance. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function render({ id, head, cwd, now }: RenderOptions): Promise<RenderResult> {
  const { file, rendered, warnings } = instanceFile(await loadProject(cwd, { now }), id, { now, head });
  const secrets = textsOf(rendered?.marked ?? recordedMarks(rendered?.instance.values ?? {}));
  const shown = file.objects.map((object) => masked(object, secrets));
  const hasHidden = writeYaml(shown) !== writeYaml(file.objects);
  const header = /^(?:#.*\n)*/.exec(file.text)?.[0];
  const notice = warning(`secrets are shown as ${HIDDEN}, so this YAML must not be applied`, { instance: id });
  return {
    id,
    file: `dist/${id.split('/')[0]}/${file.path}`,
    release: rendered?.instance.stage.release,
    yaml: hasHidden ? header + writeYaml(shown) : file.text,
    hasHidden,
    problems: hasHidden ? [...warnings, notice] : warnings,
  };
}

/** A Secret keeps its data if SOPS has encrypted all of it. */
function masked(object: KubeObject, secrets: readonly string[]): KubeObject {
  const copy = maskObject(object, secrets);
  if (!isSecret(object) || clearTextFields(object).length > 0) return copy;
  for (const field of ['data', 'stringData']) if (field in object) copy[field] = object[field];
  return copy;
}
