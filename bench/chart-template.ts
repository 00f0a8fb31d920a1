// Copied into the benchmark's project as apps/worker/index.ts, with chart/ beside it.
import { defineTemplate, HelmChart } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'worker',
  namespace: 'workers',
  values: z.object({ queue: z.string(), replicas: z.int().min(0).default(1) }),
  render(scope, { name, values, cluster, file }): void {
    const workers = [{ name, queue: values.queue, replicas: values.replicas }];
    new HelmChart(scope, 'main', { chart: file('chart'), values: { cluster: cluster.name, workers } });
  },
});
