import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import tenant from '../tenant';
import { keyLines, publicKeys } from './keys';

const NODE_PORTS = { from: 30100, to: 32767 };
const SSH_PORT = 2222;
const UID = 1000;

/** Depends on the name alone, so it stays when other instances come and go. */
function portFor(name: string): number {
  const hash = createHash('sha256').update(name).digest().readUInt32BE(0);
  return NODE_PORTS.from + (hash % (NODE_PORTS.to - NODE_PORTS.from + 1));
}

/** A throwaway shell: `ssh -p <nodePort> scratch@<node>`, until the instance's `expiresAt`. */
export default defineTemplate({
  name: 'scratch',
  namespace: 'scratch',
  waves: [],
  values: z.object({
    keys: publicKeys,
    tenant: z.string().optional().describe("A tenant on the same cluster. The shell gets its app's address as APP_URL"),
    nodePort: z
      .int()
      .min(30000)
      .max(32767)
      .optional()
      .meta({ allocate: NODE_PORTS, description: '`add` picks a free one. Without one, it is a hash of the name' }),
  }),
  render(scope, { name, values, expiresAt, file, ref }) {
    if (expiresAt === undefined)
      throw new Error('a scratch pod needs a deadline: set `expiresAt`, or add it with --ttl');
    const app = values.tenant === undefined ? undefined : ref(tenant, values.tenant);
    const read = (path: string): string => readFileSync(file(path), 'utf8').replaceAll('\r\n', '\n');
    new TemplatedDeployment(scope, 'main', {
      image: 'lscr.io/linuxserver/openssh-server:10.0_p1-r9-ls209',
      command: ['/bin/sh', '/etc/scratch/start.sh'],
      env: { DEADLINE: Math.floor(Date.parse(expiresAt) / 1000) },
      files: {
        '/etc/scratch/start.sh': read('start.sh'),
        '/etc/scratch/sshd_config': read('sshd_config'),
        '/etc/scratch/authorized_keys': `${keyLines(values.keys).join('\n')}\n`,
        // sshd does not pass the container's variables on to a login.
        ...(app && { '/etc/profile.d/tenant.sh': `export APP_URL=${app.url}\n` }),
        // An sshd that is not root logs in only its own user, and needs an entry for it.
        '/etc/passwd': `scratch:*:${UID}:${UID}::/home/scratch:/bin/bash\n`,
      },
      volumes: {
        home: { emptyDir: { sizeLimit: '1Gi' }, mountPath: '/home/scratch' },
        state: { emptyDir: { sizeLimit: '1Mi' }, mountPath: '/var/lib/scratch' },
      },
      resources: { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '512Mi' } },
      port: SSH_PORT,
      service: { nodePort: values.nodePort ?? portFor(name) },
      probes: { readiness: { tcpSocket: { port: SSH_PORT } } },
      // A key that was taken away must not live on in an old pod.
      strategy: { type: 'Recreate' },
      pod: { enableServiceLinks: false, securityContext: { runAsUser: UID, runAsGroup: UID, fsGroup: UID } },
    });
  },
});
