import { z } from 'zod';
import { canonicalJson } from '../../../../lib/core/canonical-json';
import { nodeOf } from '../../../../lib/core/schema-node';
import { inferTemplate } from '../../../../lib/features/import/infer/infer-template';
import { applyPatches } from '../../../../lib/kubernetes/patches';
import { isClusterScoped } from '../../../../lib/kubernetes/scope';
import { layerValues } from '../../../../lib/resolve/values/layering';

const TYPES = {
  string: z.string(),
  integer: z.int(),
  number: z.number(),
  boolean: z.boolean(),
  'text list': z.array(z.string()),
  'text map': z.record(z.string(), z.string()),
  data: z.json(),
};

function schemaOf(parameters) {
  const fieldOf = ({ type, isOptional, default: fallback }) =>
    isOptional ? TYPES[type].optional() : fallback === undefined ? TYPES[type] : TYPES[type].default(fallback);
  return z.strictObject(Object.fromEntries(parameters.map((parameter) => [parameter.key, fieldOf(parameter)])));
}

function run(node, scope) {
  const present = (parts) =>
    parts
      .filter(({ when }) => when === undefined || ![undefined, false].includes(scope.values[when]))
      .map((part) => [part.key, run(part.value, scope)])
      .filter(([, value]) => value !== undefined);
  if (typeof node === 'string') return node;
  if (node.type === 'literal') return node.value;
  if (node.type === 'value') return scope.values[node.key];
  if (node.type === 'text') return node.parts.map((part) => `${run(part, scope)}`).join('');
  if (node.type === 'map') return Object.fromEntries(present(node.fields));
  if (node.type === 'list') return present(node.items).map(([, value]) => value);
  return scope[node.type];
}

const placed = (namespace) => (object) =>
  isClusterScoped(object) ? object : { ...object, metadata: { namespace, ...object.metadata } };
const sortedJson = (objects) => objects.map((object) => canonicalJson(object)).sort();

/** Infers, and checks with the real layering and patches that every original comes back. */
export function inferExactly(originals) {
  const inference = inferTemplate('app', originals);
  const schema = schemaOf(inference.parameters);
  expect(Object.keys(schema.shape)).toHaveLength(inference.parameters.length);
  const rebuilt = inference.entries.map(({ name, namespace: own, values: written, patches }) => {
    const values = schema.parse(layerValues(nodeOf(schema), [{ values: written } as never]));
    const namespace = own ?? run(inference.namespace, { name });
    const objects = run({ type: 'list', items: inference.objects }, { name, namespace, values });
    return sortedJson(applyPatches(objects.map(placed(namespace)), patches));
  });
  expect(rebuilt).toEqual(originals.map(({ objects }) => sortedJson(objects.map(placed('default')))));
  return inference;
}
