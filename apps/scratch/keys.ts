import { z } from 'zod';

const PUBLIC_KEY =
  /^((?:sk-)?(?:ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d{3})(?:@openssh\.com)?)\s+([A-Za-z0-9+/]+={0,2})(?:\s.*)?$/;

/** The lines of an authorized_keys file, without blank lines and comments. */
export function keyLines(text: string): string[] {
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
}

/** A key's data is a row of length-prefixed fields that opens with its type, so a key that was cut short shows. */
function isPublicKey(line: string): boolean {
  const [, type, base64] = PUBLIC_KEY.exec(line) ?? [];
  if (type === undefined || base64 === undefined) return false;
  const data = Buffer.from(base64, 'base64');
  let end = 0;
  let fields = 0;
  for (; end + 4 <= data.length; fields++) end += 4 + data.readUInt32BE(end);
  const wanted = type.endsWith('ssh-ed25519') ? 2 : 3;
  return end === data.length && fields >= wanted && data.toString('latin1', 4, 4 + data.readUInt32BE(0)) === type;
}

function faultOf(text: string): string | undefined {
  if (/PRIVATE KEY|PuTTY-User-Key-File/.test(text)) return 'this is a private key: give the .pub file instead';
  const lines = keyLines(text);
  if (lines.length === 0) return 'there is no key: give a .pub file';
  const bad = lines.findIndex((line) => !isPublicKey(line));
  return bad < 0 ? undefined : `key ${bad + 1} is not a whole OpenSSH public key: copy its whole line`;
}

/** Hidden, so that a private key given by mistake shows in no message. */
export const publicKeys = z
  .string()
  .superRefine((text, context) => {
    const message = faultOf(text);
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  })
  .meta({ hidden: true, description: 'The OpenSSH public keys that may log in, one a line' });
