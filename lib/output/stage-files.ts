import * as fs from 'node:fs';

/** The bytes of files, by their path in the output folder. */
export type Contents = ReadonlyMap<string, Uint8Array>;

/** Puts texts in one block of memory, which is compact, lies outside the JavaScript heap, and any thread can read. */
export function toContents(texts: readonly (readonly [file: string, text: string])[]): Contents {
  const block = Buffer.from(new SharedArrayBuffer(texts.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0)));
  let end = 0;
  return new Map(
    texts.map(([file, text]) => {
      const start = end;
      end += block.write(text, start);
      return [file, block.subarray(start, end)];
    }),
  );
}

export function stageFiles(stage: string, contents: Contents): void {
  const folders = new Set<string>();
  for (const [file, bytes] of contents) {
    const folder = file.slice(0, file.lastIndexOf('/'));
    if (!folders.has(folder)) fs.mkdirSync(`${stage}/${folder}`, { recursive: true });
    folders.add(folder);
    fs.writeFileSync(`${stage}/${file}`, bytes);
  }
}
