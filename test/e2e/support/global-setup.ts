import path from 'node:path';
import { TOOLS_BIN } from './tools';

/** Runs outside jest's sandbox, so that programs started by the library inherit these settings too. */
export default function setUp(): void {
  process.env.PATH = `${TOOLS_BIN}${path.delimiter}${process.env.PATH}`;
  process.env.KUBECONFIG = path.join(__dirname, 'no-cluster.kubeconfig');
  // Inside a pod, clients would fall back on the cluster that runs it.
  delete process.env.KUBERNETES_SERVICE_HOST;
  // git would send even loopback requests to this machine's proxy. The proxy itself stays, since npm may need it.
  const { NO_PROXY, no_proxy } = process.env;
  process.env.NO_PROXY = process.env.no_proxy = [NO_PROXY, no_proxy, '127.0.0.1,localhost'].filter(Boolean).join();
}
