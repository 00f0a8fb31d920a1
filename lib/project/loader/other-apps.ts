import { createRequire } from 'node:module';
import * as path from 'node:path';
import type { App } from 'cdk8s';
import { refuseWhileRendering } from '../../config/rendering';
import { fail } from '../../core/errors';
import { tryResolve } from '../../resolve/releases/run-bundle';
import { currentLoading } from '../conditions';
import { requireOwn } from './packages';

const guarded = new WeakSet<object>();

/**
 * Makes `app.synth()` throw if it would write into `dist/` while a command loads the project. A stock cdk8s app ends its
 * `main.ts` with that call, so importing a Chart from there would write the old manifests again, even in `check`.
 */
export function refuseOtherApps(entry: string): void {
  const theirs = createRequire(entry);
  const cdk8s = (tryResolve(theirs, 'cdk8s') ? theirs('cdk8s') : requireOwn('cdk8s')) as { App: typeof App };
  const { prototype } = cdk8s.App;
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  const { synth } = prototype;
  prototype.synth = function (this: App): void {
    refuseWhileRendering('app.synth()', 'Make the Charts in the scope that render is given, and remove the call.');
    const root = currentLoading()?.root;
    if (root !== undefined && isInDist(root, this.outdir)) {
      fail("app.synth() would write other manifests into the fleet's dist/", {
        hint: 'Remove app.synth() and its App from the files that the fleet imports, or give that App another outdir.',
      });
    }
    synth.call(this);
  };
}

/** A relative `outdir` is meant for the project's root, wherever the command is run. */
function isInDist(root: string, outdir: string): boolean {
  return (path.resolve(root, outdir) + path.sep).startsWith(path.join(root, 'dist') + path.sep);
}
