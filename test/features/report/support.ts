import { gunzipSync } from 'node:zlib';
import { synthesized } from '../plan/support';

export const TOKEN = 'walrus-1234-token';
export const PASSWORD = 'hunter-5678-password';
export const MARKUP = `</script><!-- <img src=x onerror="document.title='ran'"> & $& \`\${1}\` ü`;
export const NOW = '2027-01-01T12:00:00Z';

export const PARTS = {
  values: `token: z.string().default('${TOKEN}').meta({ hidden: true }),`,
  env: "TOKEN: 'Bearer ' + values.token",
  objects: `new ApiObject(scope, 's', { apiVersion: 'v1', kind: 'Secret', stringData: { password: '${PASSWORD}' } });`,
};

/** Workers with secrets on eu and us, and on lab one with markup, one that expires soon, one late and one expired. */
export async function reportProject(size) {
  const project = await synthesized(PARTS, size);
  return project.write({
    'clusters/lab/cluster.yaml': 'labels: { env: lab }\n',
    'clusters/lab/worker.json': JSON.stringify([
      { name: 'markup', labels: { team: 'payments' }, values: { queue: MARKUP } },
      { name: 'soon', expiresAt: '2027-01-01T15:00:00Z', values: { queue: 'q' } },
      { name: 'late', expiresAt: '2027-03-01T00:00:00Z', values: { queue: 'q' } },
      { name: 'gone', expiresAt: '2026-12-01T00:00:00Z', values: { queue: 'q' } },
    ]),
  });
}

/** A page's compressed blocks, by id. */
export function unpacked(page: string) {
  const blocks = [...page.matchAll(/<script type="text\/plain" id="(.*?)">(.*?)<\/script>/g)];
  return Object.fromEntries(
    blocks.map(([, id, text]) => [id, JSON.parse(`${gunzipSync(Buffer.from(text, 'base64'))}`)]),
  );
}
