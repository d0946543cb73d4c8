import { printableLine } from '../../display/printable';
import { type Colors, fit } from '../../display/terminal';
import { cost, duration } from '../../display/words';
import { isActive, type Run, type StepRecord } from '../../index';
import { commandLine, markOf, progressText } from '../terminal/words';
import type { Row } from './outline';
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
  /** What to do once the run has failed. */
  nextStepHint(run: Run): string;
  /** Whether `resume` can go on with it. */
  resumes: boolean;
}

/** A row for each step of the flow. */
export function stepBoard(rows: Row[]): Board {
  const abouts = new Map(
    rows.map(({ node, about }) => [node, about.length > 60 ? `${about.slice(0, 59)}…` : about]),
  );
  return {
    lines: (run, layout) => treeLines(rows, run, layout),
    *events(run, colors) {
      for (const step of run.steps) {
        const line = (): string => stepLine(step, abouts.get(step.node), colors);
        if (step.status === 'running') yield [`start ${step.id}`, line];
        if (step.retryAt) yield [`retry ${step.id} ${step.retryAt}`, line];
        if (!isActive(step)) yield [`end ${step.id}`, line];
      }
    },
    nextStepHint: ({ id }) => `See ${commandLine('logs', id)}, or go on with ${commandLine('resume', id)}`,
    resumes: true,
  };
}

/** For a command that is a flow. Its steps are plumbing, so only the one that takes time shows. */
export function quietBoard(resumes: boolean): Board {
  const { events, ...board } = stepBoard([]);
  return {
    ...board,
    resumes,
    ...(!resumes && { nextStepHint: () => 'Nothing was done.' }),
    lines: ({ steps }, { colors, width }) =>
      steps
        .filter(({ status }) => status === 'running')
        .map((step) => fit(stepLine(step, step.retryAt ? '' : progressText(step), colors), width)),
    events: (run, colors) => [...events(run, colors)].filter(([key]) => key.startsWith('retry')),
  };
}

export function stepLine(step: StepRecord, about: string | undefined, colors: Colors): string {
  const figures = isActive(step) ? [] : [duration(step.ms), cost(step.costUsd)];
  const progress = isActive(step) && !step.retryAt ? '' : progressText(step);
  const parts = [printableLine(step.name), about, ...figures, progress];
  return `${markOf(step.status, colors)} ${parts.filter(Boolean).join('  ')}`;
}
