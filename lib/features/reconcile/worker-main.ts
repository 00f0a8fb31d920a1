// The process that a lane starts. Import only types from this file, since loading it runs it.
import { serve } from '../../exec/worker';
import { steps } from './steps';

export type Steps = typeof steps;

serve(steps);
