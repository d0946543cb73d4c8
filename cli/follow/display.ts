import type { Run } from '../../index';

/** Shows a run's progress on stderr. */
export interface Display {
  update(run: Run): void;
  /** `run` is the last that was seen of it. */
  close(run: Run | undefined): void;
}
