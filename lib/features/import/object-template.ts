import * as fs from 'node:fs';
import * as path from 'node:path';
import { canonicalJson } from '../../core/canonical-json';
import { toNamePart } from '../../kubernetes/names';
import { isCrd, type KubeObject } from '../../kubernetes/objects';
import { patchBetween } from '../../kubernetes/patches/diff';
import type { Patch } from '../../kubernetes/patches/patch';
import { writeYamlMap } from '../../project/edit/instance-file';
import { isEncrypted } from '../../secrets/objects';
import { templateSource } from './codegen/template-source';
import { inferTemplate } from './infer/infer-template';
import { instanceOf } from './infer/match-objects';
import { type Expression, literal, type Parameter } from './inferred-template';
import type { NewTemplate, Original } from './model';
import { withoutFleetMetadata } from './prove';

/** Objects that are the same in every path are a vendor's from this many on, or from this many characters in one. */
const VENDOR_OBJECTS = 20;
const VENDOR_SIZE = 20_000;

interface KeptYaml {
  /** By name. */
  readonly files: Map<string, string>;
  /** What an overlay did to the objects of those files. */
  readonly patches: Patch[];
}

/** A template of the originals' objects as code. What nobody edits as code stays YAML, behind `Manifests`. */
export function objectTemplate(template: string, originals: readonly Original[]): NewTemplate {
  const staysYaml = yamlRule(originals);
  const inferred = inferTemplate(template, originals, staysYaml);
  const kept = originals.map((original) => keepYaml(original, original.objects.filter(staysYaml)));
  let key = 'manifests';
  while (inferred.parameters.some((parameter) => parameter.key === key)) key += 'Folder';

  const files = new Map<string, string>();
  const entries = inferred.entries.map((entry, at) => {
    const { files: own, patches } = kept[at] as KeptYaml;
    const values = { ...entry.values };
    for (const [name, text] of own) {
      const isShared = kept.every((other) => other.files.get(name) === text);
      if (!isShared) values[key] = `instances/${entry.name}`;
      files.set(`${isShared ? 'manifests' : values[key]}/${name}`, text);
    }
    return { ...entry, values, patches: [...patches, ...entry.patches] };
  });
  const has = (folder: string): boolean => [...files.keys()].some((file) => file.startsWith(folder));
  const own: Parameter[] = has('instances/') ? [{ key, type: 'string', isOptional: true }] : [];
  const manifests = [
    ...(has('manifests/') ? [{ value: literal('manifests') }] : []),
    ...own.map(() => ({ value: { type: 'value', key } as Expression, when: key })),
  ];
  const whole = { ...inferred, parameters: [...inferred.parameters, ...own], manifests };
  return {
    entries,
    files,
    // If the code with `TemplatedDeployment` is not exact, plain objects are tried.
    sources: [false, true].map((plain) => (options) => templateSource(template, whole, { ...options, plain })),
    hint: 'Import the paths that differ into a template of their own, or include them with Manifests.',
  };
}

function yamlRule(originals: readonly Original[]): (object: KubeObject) => boolean {
  const texts = new Map(originals.flatMap(({ objects }) => objects.map((one) => [one, canonicalJson(one) ?? ''])));
  const counts = new Map<string, number>();
  for (const text of texts.values()) counts.set(text, (counts.get(text) ?? 0) + 1);
  const same = new Set([...counts.keys()].filter((text) => counts.get(text) === originals.length));
  return (object) => {
    const text = texts.get(object) ?? '';
    const isVendors = same.has(text) && (same.size >= VENDOR_OBJECTS || text.length >= VENDOR_SIZE);
    return isVendors || isEncrypted(object) || isCrd(object);
  };
}

/** Copies each file whose objects all stay YAML, and writes a file for each other such object. */
function keepYaml(original: Original, objects: readonly KubeObject[]): KeptYaml {
  const kept: KeptYaml = { files: new Map(), patches: [] };
  const add = (stem: string, extension: string, text: string): void => {
    let name = stem + extension;
    for (let number = 2; kept.files.has(name); number++) name = `${stem}-${number}${extension}`;
    kept.files.set(name, text);
  };
  const left = new Set(objects);
  const byContent = new Map(objects.map((object) => [contentOf(object), object]));
  for (const { file, objects: inFile } of original.files ?? []) {
    const wanted = inFile.map((object) => byContent.get(contentOf(object)) as KubeObject);
    if (new Set(wanted).size < wanted.length || !wanted.every((object) => left.has(object))) continue;
    // An object without a namespace will get the instance's.
    const { namespace } = instanceOf(original);
    const placed = inFile.map((object, at) => {
      const metadata = { ...(wanted[at]?.metadata.namespace && { namespace }), ...object.metadata };
      return withoutFleetMetadata({ ...object, metadata }, object);
    });
    const changed = [...placed.entries()].filter(([at, object]) => canonicalJson(object) !== canonicalJson(wanted[at]));
    if (changed.some(([, object]) => !isEncrypted(object))) continue;
    for (const [at, object] of changed) {
      const target = { kind: object.kind, name: object.metadata.name };
      kept.patches.push({ target, patch: patchBetween(object, wanted[at] as KubeObject) });
    }
    const { name, ext } = path.parse(file);
    add(name.replace(/^\.+/, ''), /^\.(?:ya?ml|json)$/i.test(ext) ? ext : `${ext}.yaml`, fs.readFileSync(file, 'utf8'));
    for (const object of wanted) left.delete(object);
  }
  for (const object of left) add(toNamePart(`${object.metadata.name}-${object.kind}`), '.yaml', writeYamlMap(object));
  return kept;
}

/** An overlay can rename an encrypted object, but its ciphertexts stay. */
function contentOf(object: KubeObject): string {
  const { metadata, ...content } = object;
  const text = canonicalJson(content) ?? '';
  return isEncrypted(object) ? `${object.kind} ${text.match(/ENC\[[^\]]*\]/g)}` : `${metadata.name} ${text}`;
}
