import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { fail, messageOf } from '../../core/errors';
import { refuseLinks, replaceFile } from '../../core/files';
import type { Problem } from '../../core/problem';
import { loadProject } from '../../project/load-project';
import type { ClusterSelection, CommandOptions } from '../../project/options';
import { distOf } from '../../project/project';
import { gatherContent } from './content';
import { REPORT_START, reportPage } from './page';

export interface ReportOptions extends CommandOptions, ClusterSelection {
  /** The file to write, absolute or from `cwd`. @default `fleet-report.html` in the project's folder */
  readonly out?: string;
  /** Adds what a synth would change. */
  readonly plan?: boolean;
  /** Adds the plan against this git ref's `dist/`. */
  readonly base?: string;
  /** Asks each cluster how it is doing, and adds the answers. */
  readonly status?: boolean;
  /** For `status`, a PEM file with the registry's private CA. */
  readonly caFile?: string;
  /** Makes the page, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface ReportResult {
  /** Relative to the project. */
  readonly file: string;
  readonly bytes: number;
  readonly clusters: number;
  /** Without the expired ones. */
  readonly instances: number;
  readonly dryRun: boolean;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function report(options: ReportOptions): Promise<ReportResult> {
  const { cwd = '.', out, dryRun = false } = options;
  const project = await loadProject(options.cwd);
  const target = out === undefined ? path.join(project.root, 'fleet-report.html') : path.resolve(cwd, out);
  const file = displayPath(project.root, target);
  if (out === undefined) refuseLinks(project.root, file, 'Delete the link, or name the file to write with --out.');
  checkTarget(target, distOf(project), file, out !== undefined);

  const { overview, details } = await gatherContent(project, options);
  const page = reportPage(overview, details);
  if (!dryRun) writeReport(target, file, page);
  const { clusters, rows, problems } = overview;
  const instances = rows.filter(({ absent }) => !absent).length;
  return { file, bytes: Buffer.byteLength(page), clusters: clusters.length, instances, dryRun, problems };
}

/** Refuses a path in `dist/` or one that is not a file. Without `--out`, only a report may be replaced. */
function checkTarget(target: string, dist: string, file: string, isNamed: boolean): void {
  // Case is ignored, as on macOS and Windows.
  const asFolder = (place: string): string => realPathOf(place).toLowerCase() + path.sep;
  if (asFolder(target).startsWith(asFolder(dist))) {
    fail('the report would be inside dist/, which holds only manifests', { file, hint: 'Give --out another place.' });
  }
  if (!fs.existsSync(target)) return;
  if (!fs.statSync(target).isFile()) {
    fail('this is not a file', { file, hint: 'Give --out the name of a file, such as fleet-report.html.' });
  }
  if (!isNamed && !fs.readFileSync(target, 'utf8').startsWith(REPORT_START)) {
    fail('this file is not a report, so it stays', { file, hint: 'Move it, or name the file to write with --out.' });
  }
}

/** Writes in one step, so that a server never shows half a page. */
function writeReport(target: string, file: string, page: string): void {
  const real = realPathOf(target);
  try {
    replaceFile(real, page, { temporary: `${real}.${process.pid}.new` });
  } catch (thrown) {
    const hint = 'Make sure that its folder is writable and that the disk has room.';
    fail(`the report cannot be written: ${messageOf(thrown)}`, { file, hint });
  }
}

/** With links followed, as far as the path exists. */
function realPathOf(place: string): string {
  if (fs.existsSync(place)) return fs.realpathSync(place);
  const parent = path.dirname(place);
  return parent === place ? place : path.join(realPathOf(parent), path.basename(place));
}
