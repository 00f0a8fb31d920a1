import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { failOnErrors } from '../../../../lib/core/errors';
import { nodeOf } from '../../../../lib/core/schema-node';
import { fitEntries } from '../../../../lib/features/import/find-values/find-entries';
import { objectKey } from '../../../../lib/kubernetes/objects';
import { resolveProject } from '../../../../lib/project/resolve-project';
import { renderInstance } from '../../../../lib/render/render-instance';
import { RenderRun } from '../../../../lib/render/render-run';
import { fleetOf } from '../../../build-fleet';

/** A template of plain objects. */
export function templateOf(values, objectsOf) {
  return defineTemplate({
    name: 'app',
    values,
    render(scope, context) {
      for (const [index, object] of objectsOf(context).filter(Boolean).entries())
        new ApiObject(scope, `o${index}`, object);
    },
  });
}

/** What one entry renders, without the labels that mark its owner. */
export function synth(template, { name, ...props }, clusterProps = {}) {
  const definition = fleetOf(template, [template.instance(name, props)], {}, clusterProps);
  const fleet = resolveProject({ fleet: definition, root: process.cwd() }, {});
  const problems = [...fleet.problems];
  failOnErrors(problems);
  const instance = fleet.resolveInstance(fleet.clusters[0].instances[0], problems);
  const rendered = instance && renderInstance(instance, new RenderRun(fleet), problems);
  failOnErrors(problems);
  const objects = JSON.parse(JSON.stringify(rendered.objects));
  for (const { metadata } of objects) {
    for (const key of Object.keys(metadata.labels)) if (key.startsWith('cdk8s-fleet/')) delete metadata.labels[key];
    if (Object.keys(metadata.labels).length === 0) delete metadata.labels;
  }
  return objects;
}

/** Fits originals, and checks that the entries give them back. */
export function fit(template, originals, { examples = [], clusterProps = {}, onRender = () => {} } = {}) {
  const render = (entry) => {
    onRender();
    try {
      return synth(template, entry, clusterProps);
    } catch {
      return undefined;
    }
  };
  const entries = fitEntries(originals, { name: template.name, schema: nodeOf(template.values), examples, render });
  const byKey = (objects) => Object.fromEntries(objects.map((object) => [objectKey(object), object]));
  expect(entries.map((entry) => byKey(synth(template, entry, clusterProps)))).toEqual(
    originals.map(({ objects }) => byKey(objects)),
  );
  return entries;
}
