import * as path from 'node:path';
import { Construct } from 'constructs';
import type { RenderContext } from '../config/context';
import { isDefined } from '../config/schemas';
import type { AnyTemplate } from '../config/template';
import type { InstanceChart } from '../constructs/instance-chart';
import { type DataMap, isMap, valueAt } from '../core/data';
import { FleetError, fail, failOnErrors } from '../core/errors';
import { Problems } from '../core/field';
import type { Problem } from '../core/problem';
import { quote } from '../core/text';
import { dropIfPromise } from '../core/thrown';
import { DNS_LABEL_RULE, isDnsLabel } from '../kubernetes/names';
import { isValidTemplate } from '../resolve/definitions';
import { fileResolver } from '../resolve/file-access';
import type { ResolvedInstance } from '../resolve/model';
import { OTHER_APPS } from '../resolve/releases/format';
import { parseValues } from '../resolve/values/parse-values';
import { markedInInput } from '../secrets/find-marked';
import { leafTexts } from '../secrets/texts';
import { recordedMarks } from '../secrets/values';
import { outputsOf } from './outputs';
import type { RenderRun } from './render-run';

/** No real template nests this deep, and one that includes itself would never end. */
const MAX_DEPTH = 16;

const validTemplates = new WeakSet<AnyTemplate>();

/** Runs the `render` of an instance's template, and of every template that it includes. */
export class Composition {
  /** The values of the instances that it has referred to. */
  readonly #referred: DataMap[] = [];

  constructor(
    private readonly instance: ResolvedInstance,
    private readonly chart: InstanceChart,
    private readonly run: RenderRun,
  ) {}

  /** `part` is the instance, or a copy of it with an included template's name, values and facts. */
  render(scope: Construct, part: ResolvedInstance, depth = 0): void {
    const { fleet } = this.run;
    const { id, name, namespace, labels, values, expiresAt, cluster, template, stage } = part;
    const isOwn = template.name === stage.template.name;
    const { frozenFolder } = stage;
    const frozen = isOwn || !frozenFolder ? frozenFolder : path.join(frozenFolder, OTHER_APPS, template.name);
    const context: Record<Exclude<keyof RenderContext, 'fleet'>, unknown> = {
      id,
      name,
      namespace,
      labels,
      values,
      expiresAt,
      cluster,
      file: fileResolver(fleet.definition.root, `apps/${template.name}`, frozen),
      include: (other: unknown, partId: string, given: unknown = {}): DataMap =>
        this.#include(scope, this.#checked(other, 'include'), partId, given, depth + 1),
      ref: (other: unknown, otherName: string): DataMap => this.#ref(this.#checked(other, 'ref'), otherName),
    };
    Object.defineProperty(context, 'fleet', this.run.view.propertyFor(this.instance.template.name));
    const result = template.props.render(scope, context as never);
    if (dropIfPromise(result)) {
      fail('render returned a promise', { hint: 'Make it synchronous, and load what it needs beforehand.' });
    }
    if (!this.chart.instance.isLenient) refuseDroppedResult(result);
  }

  #ref(template: AnyTemplate, name: string): DataMap {
    const { references } = this.run;
    const placed = references.find(this.instance, template, name);
    this.chart.references.set(placed.id, placed.stage.release);
    const { outputs, values } = references.outputs(this.instance, placed, template);
    this.#referred.push(values);
    return outputs;
  }

  #include(parent: Construct, template: AnyTemplate, id: string, given: unknown, depth: number): DataMap {
    const call = `include(${template.name}, ${quote(id)})`;
    if (!isDnsLabel(id)) fail(`${call}: this is not a valid id`, { hint: DNS_LABEL_RULE });
    if (parent.node.tryFindChild(id)) fail(`${call}: the id "${id}" is taken`, { hint: 'Give each part its own.' });
    if (depth > MAX_DEPTH) {
      fail(`${call}: templates include each other more than ${MAX_DEPTH} deep`, { hint: 'End the circle.' });
    }
    if (!isMap(given)) fail(`${call}: the values are not a map`, { hint: 'Give them as { key: value }.' });
    this.#refuseUnmarkedSecrets(template, given, call);

    const problems: Problem[] = [];
    const placed = { ...this.instance, template };
    const cluster = this.run.fleet.withFacts(placed, problems);
    if (cluster === undefined) {
      failOnErrors(problems);
      fail(`${call}: the cluster's facts have errors`, { hint: 'Fix those first.' });
    }
    const scope = new Construct(parent, id);
    const name = this.chart.addPart(scope, template.name);
    const part = { ...placed, name, cluster, values: this.#parse(template, given, call) };
    this.render(scope, part, depth);
    return outputsOf(part);
  }

  #parse(template: AnyTemplate, values: DataMap, call: string): DataMap {
    const { instance } = this;
    // The values are in the code, so a problem gets the line of the call, and other releases have no say.
    const locate = (): undefined => undefined;
    const stage = {
      ...instance.stage,
      frozenFolder: undefined,
      rollout: { ...instance.stage.rollout, template, schemas: [] },
    };
    const placed = { ...instance, template, stage, declared: { ...instance.declared, origin: undefined, locate } };
    const problems = new Problems(this.run.fleet.folder);
    const parsed = parseValues(placed, [{ layer: 'instance', values, locate }], problems);
    if (parsed !== undefined) return parsed.values;
    throw new FleetError(
      problems.list.map((problem) => ({
        ...problem,
        message: `${call}: ${problem.message}`,
        ...(problem.hint?.includes('`defaults`') && { hint: 'Set it in the third argument.' }),
      })),
    );
  }

  /** Only the marked values of instances are followed and hidden, so a part's secret must come from one of those. */
  #refuseUnmarkedSecrets(template: AnyTemplate, given: DataMap, call: string): void {
    const secrets = markedInInput(template.values, given)
      .flatMap(({ mark, value }) => (mark === 'secret' ? leafTexts(value) : []))
      .filter(Boolean);
    if (secrets.length === 0) return;
    const marked = [this.instance.values, ...this.#referred]
      .flatMap((values) => recordedMarks(values).flatMap(({ path }) => leafTexts(valueAt(values, path))))
      .filter(Boolean);
    if (secrets.every((secret) => marked.some((text) => secret.includes(text)))) return;
    fail(`${call}: a secret value is given text that is not secret in "${this.instance.template.name}"`, {
      hint: "Give it one of the instance's values, and mark that with .meta({ secret: true }).",
    });
  }

  #checked(template: unknown, call: string): AnyTemplate {
    if (!isDefined(template) || !('instance' in template)) {
      const hint = `Import the result of defineTemplate(), and give that, as in ${call}(redis, 'cache').`;
      fail(`${call}() takes a template, found ${quote(template)}`, { hint });
    }
    const found = template as unknown as AnyTemplate;
    if (validTemplates.has(found)) return found;
    const problems = new Problems(this.run.fleet.folder);
    if (!isValidTemplate(found, problems)) throw new FleetError(problems.list);
    validTemplates.add(found);
    return found;
  }
}

/** Only constructs are written, so what `render` gives back in their place would be silently left out. */
function refuseDroppedResult(result: unknown): void {
  if (result === undefined) return;
  const isManifest = (item: unknown): boolean => isMap(item) && 'apiVersion' in item && 'kind' in item;
  if ([result].flat().some(isManifest) || typeof Object(result).next === 'function') {
    fail('render returned its objects, and only constructs are written', {
      hint: 'Make each one in the scope: new ApiObject(scope, id, object).',
    });
  }
}
