import { isUtf8 } from 'node:buffer';
import { fail } from '../core/errors';

const BOM = '\ufeff';
const decoder = new TextDecoder();

/** The text of a UTF-8 file, without its byte order mark. Any other encoding is an error. */
export function readText(bytes: Uint8Array, file: string, hint = 'Save it as UTF-8.'): string {
  const text = decoder.decode(bytes);
  if (isText(bytes)) return text;
  const line = lineAt(text, text.search(/[\0\ufffd]/));
  return fail('the file is not UTF-8 text', { file, line, hint });
}

/** UTF-16 with no byte order mark can be valid UTF-8 too, but it is full of zero bytes. */
function isText(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** The byte order mark that a text starts with, or ''. An edit puts it back in front of the new text. */
export function bomOf(text: string): string {
  return text.startsWith(BOM) ? BOM : '';
}

export function withoutBom(text: string): string {
  return text.slice(bomOf(text).length);
}

/** Turns CRLF into LF, so that a checkout gives the same bytes on every system. Binary data stays as it is. */
export function withUnixLineEnds(bytes: Buffer): Buffer {
  return bytes.includes('\r\n') && isText(bytes) ? Buffer.from(bytes.toString().replaceAll('\r\n', '\n')) : bytes;
}

/** The number of the line that holds an offset, from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
