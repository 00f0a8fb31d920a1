import { canonicalJson } from '../../core/canonical-json';
import { isMap } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import type { KubeObject } from '../../kubernetes/objects';

/**
 * Ends a Job's name with a hash of its spec. The server refuses most changes to a Job, so a changed one must be a new
 * one. `suspend` does not count, since pausing a Job must not start another.
 */
export function nameJobByContent(job: KubeObject): void {
  const { suspend: _suspend, ...spec } = isMap(job.spec) ? job.spec : {};
  if (spec.ttlSecondsAfterFinished != null) {
    fail(
      'the Job would run again and again: Kubernetes deletes it when this time is up, and the next sync makes it anew',
      {
        object: ['Job', job.metadata.namespace, job.metadata.name].filter((part) => part !== undefined).join('/'),
        field: 'spec.ttlSecondsAfterFinished',
        hint: 'Remove it. A finished Job is pruned when it changes. To repeat a task, use TemplatedCronJob.',
      },
    );
  }
  // Any change to how this is computed runs every user's Jobs again.
  job.metadata.name += `-${sha256Hex(canonicalJson(spec) as string).slice(0, 8)}`;
}
