import { X509Certificate } from 'node:crypto';
import * as fs from 'node:fs';
import * as tls from 'node:tls';
import { codeOf, fail } from '../../core/errors';

/** Trusts the certificates of `caFile` as well as those that Node.js ships and those of NODE_EXTRA_CA_CERTS. */
export function contextTrusting(caFile: string): tls.SecureContext {
  // Naming any authority makes Node.js forget all the others.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const others = extra && fs.existsSync(extra) ? [fs.readFileSync(extra)] : [];
  return tls.createSecureContext({ ca: [...tls.rootCertificates, ...others, ...readCertificates(caFile)] });
}

function readCertificates(file: string): string[] {
  try {
    const bytes = fs.readFileSync(file);
    const blocks = bytes.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [bytes];
    return blocks.map((block) => new X509Certificate(block).toString());
  } catch (thrown) {
    const code = codeOf(thrown) ?? '';
    const what = /^E[A-Z]+$/.test(code) ? `cannot be read (${code})` : 'holds no readable certificate';
    fail(`the CA file ${what}`, { file, hint: "Give the certificate of the registry's authority, as PEM or DER." });
  }
}
