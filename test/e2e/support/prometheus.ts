import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { startServer } from './servers';
import { makeTempFolder, removeFolder, toolPath } from './tools';

/** A real Prometheus, which scrapes the lines that `metrics` gives twice a second. */
export async function startPrometheus(metrics: () => Promise<string[]>) {
  const exporter = http.createServer((_request, response) => {
    metrics().then(
      (lines) => response.end(lines.map((line) => `${line}\n`).join('')),
      () => response.writeHead(503).end(),
    );
  });
  await once(exporter.listen(0, '127.0.0.1').unref(), 'listening');
  const folder = makeTempFolder('prometheus');
  const config = path.join(folder, 'prometheus.yml');
  const targets = [`127.0.0.1:${(exporter.address() as AddressInfo).port}`];
  const job = { job_name: 'app', scrape_interval: '500ms', static_configs: [{ targets }] };
  fs.writeFileSync(config, JSON.stringify({ scrape_configs: [job] }));
  const server = await startServer({
    program: toolPath('prometheus'),
    args: ([port]) => [
      `--config.file=${config}`,
      `--storage.tsdb.path=${folder}/data`,
      `--web.listen-address=127.0.0.1:${port}`,
    ],
    ready: async ([port]) => (await fetch(`http://127.0.0.1:${port}/-/ready`)).ok,
    logFile: path.join(folder, 'log'),
  });
  return {
    url: `http://127.0.0.1:${server.ports[0]}`,
    async stop(): Promise<void> {
      await server.stop();
      exporter.close().closeAllConnections();
      removeFolder(folder);
    },
  };
}
