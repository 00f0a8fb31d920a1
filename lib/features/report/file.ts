import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail, messageOf } from '../../core/errors';
import { REPORT_START } from './page';

/** Refuses a place that is in `dist/`, is no file, or holds something else that the user did not name. */
export function checkTarget(target: string, dist: string, file: string, isNamed: boolean): void {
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
export function writeReport(target: string, file: string, page: string): void {
  const real = realPathOf(target);
  const temporary = `${real}.${process.pid}.new`;
  try {
    fs.mkdirSync(path.dirname(real), { recursive: true });
    fs.writeFileSync(temporary, page);
    fs.renameSync(temporary, real);
  } catch (thrown) {
    try {
      fs.rmSync(temporary, { force: true });
    } catch {
      // The failure to report is the first one.
    }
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
