import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import * as yaml from 'yaml';
import { readHeader } from '../lib/formats/header';
import { readOutputObjects } from '../lib/formats/output-reader';
import { writeYaml } from '../lib/formats/yaml-writer';
import type { KubeObject } from '../lib/kubernetes/objects';

// Times our YAML writer and our reader of dist/ against two libraries. Run it with: npx ts-node bench/yaml.ts [files]

interface Codec {
  write(objects: KubeObject[]): string;
  read(text: string): unknown[];
}

const ROUNDS = 3;
const jsYaml: { dump(value: unknown, options: object): string; loadAll(text: string): unknown[] } = require('js-yaml');

const CODECS: Record<string, Codec> = {
  ours: { write: writeYaml, read: (text) => readOutputObjects(text, 'bench') },
  yaml: {
    write: (objects) =>
      objects
        .map((object) => `---\n${yaml.stringify(object, { compat: 'yaml-1.1', sortMapEntries: true, lineWidth: 0 })}`)
        .join(''),
    read: (text) => yaml.parseAllDocuments(text).map((document) => document.toJS()),
  },
  'js-yaml': {
    write: (objects) =>
      objects.map((object) => `---\n${jsYaml.dump(object, { sortKeys: true, lineWidth: -1, noRefs: true })}`).join(''),
    read: (text) => jsYaml.loadAll(text),
  },
};

/** The objects of the example's instances, copied under new names until there are enough. */
function instanceFiles(amount: number): KubeObject[][] {
  const dist = path.join(__dirname, '../dist');
  const samples = fs.readdirSync(dist, { recursive: true, encoding: 'utf8' }).flatMap((file) => {
    const text = file.endsWith('.yaml') ? fs.readFileSync(path.join(dist, file), 'utf8') : '';
    const [, , name] = readHeader(text, file)?.id.split('/') ?? [];
    return name === undefined ? [] : [{ name, json: JSON.stringify(readOutputObjects(text, file)) }];
  });
  return Array.from({ length: amount }, (_, index) => {
    const { name, json } = samples[index % samples.length] as (typeof samples)[number];
    return JSON.parse(json.replaceAll(name, `${name}-${index}`));
  });
}

/** The least CPU time of several rounds, in seconds. */
function time(run: () => unknown): number {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = process.cpuUsage();
    run();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  });
  return Math.min(...rounds);
}

const files = instanceFiles(Number(process.argv[2] ?? 10_000));
const texts = files.map(writeYaml);
const results = Object.entries(CODECS).map(([name, { write, read }]) => {
  for (const [index, objects] of files.entries()) {
    assert.deepEqual(read(texts[index] as string), objects, `${name} reads other data`);
    assert.deepEqual(readOutputObjects(write(objects), name), objects, `${name} writes other data`);
  }
  return { name, write: time(() => files.map(write)), read: time(() => texts.map(read)) };
});

const ours = results[0] as (typeof results)[number];
const cell = (seconds: number, base: number): string => `${seconds.toFixed(2)} s (${(seconds / base).toFixed(1)}×)`;
console.log(`${files.length} files, ${(texts.join('').length / 1e6).toFixed(1)} MB, Node ${process.version}\n`);
console.log('| | Write | Read |\n|---|---|---|');
for (const { name, write, read } of results)
  console.log(`| ${name} | ${cell(write, ours.write)} | ${cell(read, ours.read)} |`);
