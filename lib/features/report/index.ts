import type { ReportOptions, ReportResult } from './report';

export type { ReportOptions, ReportResult } from './report';

/** Writes one HTML page of the fleet, which works offline and holds no secret. */
export async function report(options: ReportOptions = {}): Promise<ReportResult> {
  return (require('./report') as typeof import('./report')).report(options);
}
