import type { CompareOptions, CompareResult } from './compare';
import type { ExplainOptions, ExplainResult } from './explain';
import type { PatchRecorder } from './explain-patches';
import type { ListOptions, ListResult } from './list';
import type { RenderOptions, RenderResult } from './render';

export type { ExplainedValue, ValueOrigin } from '../../resolve/values/explain';
export type { ComparedField, ComparedObject, CompareOptions, CompareResult } from './compare';
export type { ExplainOptions, ExplainResult } from './explain';
export type { ExplainedPatch, PatchedField, PatchRecorder } from './explain-patches';
export type { ListedInstance, ListOptions, ListResult } from './list';
export type { RenderOptions, RenderResult } from './render';

/** The fleet's instances with their values. It renders nothing. */
export async function list(options: ListOptions = {}): Promise<ListResult> {
  return (require('./list') as typeof import('./list')).list(options);
}

/** One instance's values, where each came from, and its objects. Problems of other instances do not stop it. */
export async function explain(options: ExplainOptions): Promise<ExplainResult> {
  return (require('./explain') as typeof import('./explain')).explain(options);
}

/** The text of one instance's file in `dist/`, from today's sources and with secrets hidden. It writes nothing. */
export async function render(options: RenderOptions): Promise<RenderResult> {
  return (require('./render') as typeof import('./render')).render(options);
}

/** How two instances differ in their release, values and objects. */
export async function compare(options: CompareOptions): Promise<CompareResult> {
  return (require('./compare') as typeof import('./compare')).compare(options);
}

/** For other features that explain instances. */
export function patchRecorder(): PatchRecorder {
  return new (require('./explain-patches') as typeof import('./explain-patches')).PatchRecorder();
}
