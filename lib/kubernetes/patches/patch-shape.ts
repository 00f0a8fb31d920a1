import { type DataMap, isMap } from '../../core/data';
import { error, type Problem } from '../../core/problem';
import { quote, suggest } from '../../core/text';

const TARGET_KEYS = ['kind', 'name', 'apiVersion', 'namespace'];
const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'];
const OPERATION_KEYS = ['op', 'path', 'from', 'value'];
const EXAMPLE = "Write { target: { kind: 'Deployment' }, patch: { spec: { paused: true } } }.";

type Report = (field: string, message: string, hint: string) => void;

/** What is wrong with a patch whatever it is applied to. No message shows a value, which may be a Secret's. */
export function checkPatchShape(entry: unknown, field: string): Problem[] {
  if (!isMap(entry)) return [error('a patch must be a map of "target" and "patch"', { field, hint: EXAMPLE })];
  const problems: Problem[] = [];
  const report: Report = (suffix, message, hint) => problems.push(error(message, { field: field + suffix, hint }));
  checkKeys(entry, ['target', 'patch'], '', report);
  checkTarget(entry.target, report);
  const { patch } = entry;
  if (Array.isArray(patch)) {
    for (const [index, operation] of patch.entries()) checkOperation(operation, `.patch[${index}]`, report);
  } else if (!isMap(patch)) {
    const found = typeof patch === 'string' ? 'text' : patch === undefined || patch === null ? 'nothing' : 'neither';
    report('.patch', `expected a map (strategic merge) or a list (JSON patch), found ${found}`, EXAMPLE);
  } else if (typeof patch.op === 'string' && typeof patch.path === 'string') {
    report('.patch', 'found a JSON patch operation outside a list', 'Put the operation in a list.');
  }
  return problems;
}

function checkTarget(target: unknown, report: Report): void {
  if (!isMap(target) || Object.values(target).every((value) => value === undefined)) {
    report('.target', 'expected a map with a kind, name, apiVersion or namespace', EXAMPLE);
    return;
  }
  checkKeys(target, TARGET_KEYS, '.target', report);
  for (const key of TARGET_KEYS) {
    if (target[key] === undefined || typeof target[key] === 'string') continue;
    report(`.target.${key}`, `expected a string, found ${quote(target[key])}`, 'Put the value in quotes.');
  }
}

function checkOperation(operation: unknown, at: string, report: Report): void {
  if (!isMap(operation)) {
    report(at, 'an operation must be a map', "Write { op: 'replace', path: '/spec/replicas', value: 2 }.");
    return;
  }
  checkKeys(operation, OPERATION_KEYS, at, report);
  const { op, path, from, value } = operation;
  if (typeof op !== 'string' || !OPERATIONS.includes(op)) {
    report(`${at}.op`, `expected an operation, found ${quote(op)}`, suggest(String(op), OPERATIONS));
  }
  for (const key of op === 'move' || op === 'copy' ? ['path', 'from'] : ['path']) {
    const pointer = operation[key];
    if (typeof pointer === 'string' && !/^[^/]|~(?![01])/.test(pointer)) continue;
    const hint = 'Write it as /spec/replicas, with "~1" for a "/" and "~0" for a "~" inside a key.';
    report(`${at}.${key}`, `expected a JSON pointer, found ${quote(pointer)}`, hint);
  }
  if ((op === 'add' || op === 'replace' || op === 'test') && value === undefined) {
    report(`${at}.value`, `"${op}" has no value`, 'Give it a "value".');
  }
  if (op === 'move' && typeof path === 'string' && path.startsWith(`${from}/`)) {
    report(`${at}.path`, 'a value cannot be moved into itself', 'Move it to a path outside "from".');
  }
}

function checkKeys(map: DataMap, known: readonly string[], at: string, report: Report): void {
  for (const key of Object.keys(map))
    if (!known.includes(key)) report(at, `unknown key ${quote(key)}`, suggest(key, known));
}
