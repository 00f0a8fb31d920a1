import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import type { Problem } from '../core/problem';
import { groupProblems } from '../core/problem-report';
import { count } from '../core/text';
import { findProject } from '../project/project';

/** GitHub shows no more than this many for a job. */
const MOST = 50;

/** GitHub's workflow commands, one for each distinct problem. `cwd` is where the command ran. */
export function annotationsOf(problems: readonly Problem[], cwd: string): string[] {
  const workspace = process.env.GITHUB_WORKSPACE || cwd;
  const folders = [findProject(cwd)?.root ?? cwd, cwd];
  return groupProblems(problems)
    .slice(0, MOST)
    .map((group) => {
      const { severity, file, line, instance, object, field, message, hint } = group[0] as Problem;
      const found = file && folders.map((folder) => path.resolve(folder, file)).find((one) => fs.existsSync(one));
      const properties = Object.entries({
        file: found && displayPath(workspace, found),
        line: found && line,
        title: [instance, object].filter(Boolean).join(': '),
      }).flatMap(([key, value]) => (value ? [`${key}=${escapeAll(String(value), /[%\r\n:,]/g)}`] : []));
      const instances = new Set(group.map((problem) => problem.instance)).size;
      const lines = [
        field ? `${field}: ${message}` : message,
        instances > 1 && `In ${count(instances, 'instance')}.`,
        hint,
      ];
      return `::${severity} ${properties.join(',')}::${escapeAll(lines.filter(Boolean).join('\n'), /[%\r\n]/g)}`;
    });
}

function escapeAll(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}
