import fs from 'node:fs';
import type { TempProject } from '../../support';
import { toolPath } from './tools';

/** An environment whose helm notes its calls, from none. With a `version`, it gives that as its own. */
export function spyOnHelm(project: TempProject, version?: string) {
  const answer = version === undefined ? '' : `[ "$1" = version ] && echo '${version}' && exit\n`;
  project.write({
    calls: '',
    'spy/helm': `#!/bin/sh\necho "$*" >> '${project.path('calls')}'\n${answer}exec '${toolPath('helm')}' "$@"\n`,
  });
  fs.chmodSync(project.path('spy/helm'), 0o755);
  return { PATH: `${project.path('spy')}:${process.env.PATH}` };
}

/** The release of each call that rendered a chart of the project. */
export function renderedReleases(project: TempProject) {
  return [...project.read('calls').matchAll(/^template --include-crds .* -- (\S+) /gm)].map(([, name]) => name);
}
