import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { cost } from '../../display/words';
import {
  isActive,
  type Plans,
  type PlanStatus,
  type Run,
  type RunHandle,
  type StepRecord,
  type TaskStatus,
} from '../../index';
import type { Board } from '../follow/board';
import { stepLine } from '../follow/step-events';
import { around, type TreeLayout } from '../follow/tree';
import { justify, pad } from '../terminal/layout';
import { commandLine, progressText } from '../terminal/words';
import { taskMark, taskProgressText } from './tasks';

/** A row for each task of a development plan, whose flow would say little. */
export class PlanBoard implements Board {
  readonly resumes = false;
  private plan?: PlanStatus;
  private vars: Run['vars'] = {};
  private stepsSeen = '';

  constructor(
    private readonly plans: Plans,
    private readonly handle: RunHandle,
  ) {}

  async refresh(run: Run): Promise<void> {
    const steps = `${run.steps.at(-1)?.id} ${run.steps
      .filter(isActive)
      .map(({ id }) => id)
      .join()}`;
    if (steps === this.stepsSeen) return;
    this.stepsSeen = steps;
    // A variable names the plan, and a watch brings no new ones while the run works.
    if (!this.vars.plan) this.vars = (await this.handle.status()).vars;
    this.plan = await this.plans.statusIn({ ...run, vars: this.vars });
  }

  lines(run: Run, layout: TreeLayout): string[] {
    const { colors, width } = layout;
    const phases = this.plan?.phases ?? [];
    const idWidth = Math.max(0, ...this.tasks().map(({ id }) => id.length));
    const rows = phases.flatMap(({ name, tasks }) => [colors.dim(printableLine(name)), ...tasks]);
    const stepsIn = new Map<string | undefined, StepRecord[]>(this.tasks().map(({ branch }) => [branch, []]));
    for (const step of run.steps) stepsIn.get(step.branch)?.push(step);
    const line = (row: string | TaskStatus): string => {
      if (typeof row === 'string') return justify(row, '', width);
      const steps = stepsIn.get(row.branch) ?? [];
      const busy = steps.findLast(isActive);
      const progress =
        (busy && (progressText(busy) || printableLine(busy.name))) ||
        colors.dim(taskProgressText(row) || printableLine(row.title));
      const spent = cost(steps.reduce((sum, { costUsd }) => sum + costUsd, 0));
      return justify(
        `  ${taskMark(row, colors)} ${pad(row.id, idWidth)}  ${progress}`,
        spent && colors.dim(spent),
        width,
      );
    };
    const busiest = rows.findIndex((row) => typeof row !== 'string' && row.state === 'running');
    // The plan's own steps, such as the cooldown and the integration review.
    const others = run.steps
      .filter((step) => step.status === 'running' && !stepsIn.has(step.branch))
      .slice(0, 1);
    return [
      ...around(busiest, rows, line, { ...layout, height: layout.height - others.length }),
      ...others.map((step) => justify(stepLine(step, progressText(step), colors), '', width)),
    ];
  }

  *events(run: Run, colors: Colors): Iterable<[string, () => string]> {
    const moments = this.tasks().flatMap((task) =>
      task.timeline.map((moment, index) => ({ ...moment, id: task.id, index })),
    );
    for (const { id, index, at, kind, text } of moments.sort((left, right) =>
      left.at.localeCompare(right.at),
    )) {
      if (at >= run.startedAt) yield [`${id} ${index}`, () => printableLine(`${id}  ${kind}: ${text}`)];
    }
    for (const step of run.steps) {
      if (step.retryAt) yield [`retry ${step.id} ${step.retryAt}`, () => stepLine(step, step.branch, colors)];
    }
  }

  nextSteps(): string[] {
    const name = this.plan ? [this.plan.name] : [];
    return [
      `See more: ${commandLine('plan', 'status', ...name)}`,
      `Go on:    ${commandLine('plan', 'run', ...name)}`,
    ];
  }

  private tasks(): TaskStatus[] {
    return this.plan?.phases.flatMap(({ tasks }) => tasks) ?? [];
  }
}
