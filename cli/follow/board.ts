import type { Colors } from '../../display/terminal';
import type { Run } from '../../index';
import { type FailureLayout, nextSteps, quietFailureLines } from '../terminal/failure';
import { fitWords } from '../terminal/layout';
import { progressText } from '../terminal/words';
import type { Row } from './outline';
import { stepEvents, stepLine } from './step-events';
import { type TreeLayout, treeLines } from './tree';

/** Shows a run's progress on stderr. */
export interface Display {
  update(run: Run): void;
  /** Prints lines that stay. */
  say(lines: string[]): void;
  /** `run` is the last that was seen of it. */
  close(run: Run | undefined): void;
}

/** What a display shows of a run's work. */
export interface Board {
  /** Called before each look at the run is shown. */
  refresh?(run: Run): Promise<void>;
  lines(run: Run, layout: TreeLayout): string[];
  /** For a log: all that has happened so far, each with a key that stays the same. */
  events: (run: Run, colors: Colors) => Iterable<[key: string, line: () => string]>;
  /** What went wrong, if not as `failureLines` has it. */
  failure?: (run: Run, layout: FailureLayout) => string[];
  /** What to do once the run has failed. */
  nextSteps(run: Run): string[];
  /** Whether `resume` can go on with it. */
  resumes: boolean;
}

/** A row for each step of the flow. */
export function stepBoard(rows: Row[]): Board {
  return {
    lines: (run, layout) => treeLines(rows, run, layout),
    events: (run, colors) => stepEvents(rows, run, colors),
    nextSteps,
    resumes: true,
  };
}

/** For a command that is a flow. Its steps are plumbing, so only the one that takes time shows. */
export function quietBoard(resumes: boolean): Board {
  const { events, ...board } = stepBoard([]);
  return {
    ...board,
    resumes,
    failure: quietFailureLines,
    ...(!resumes && {
      nextSteps: () => ['Nothing was done. `tenuto flows` lists the flows that you can run by name.'],
    }),
    lines: ({ steps }, { colors, width }) =>
      steps
        .filter(({ status }) => status === 'running')
        .map((step) => fitWords(stepLine(step, step.retryAt ? '' : progressText(step), colors), width)),
    events: (run, colors) => [...events(run, colors)].filter(([key]) => key.startsWith('retry')),
  };
}
