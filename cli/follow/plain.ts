import { isActive, type Run, type StepRecord } from '../../client';
import { colorsFor, report } from '../terminal/output';
import { printableLine } from '../terminal/printable';
import { questionLines } from '../terminal/question';
import { cost, duration, howToAnswer, markOf, newsOf } from '../terminal/words';
import type { Display } from './display';
import type { Row } from './outline';
import { statusLine } from './tree';

const colors = colorsFor(process.stderr);

/** One line for each thing that happens, for logs and pipes. */
export class PlainDisplay implements Display {
  private readonly said = new Set<string>();
  private readonly about: Map<string | undefined, string>;

  constructor(rows: Row[]) {
    this.about = new Map(
      rows.map(({ node, about }) => [node, about.length > 60 ? `${about.slice(0, 59)}…` : about]),
    );
  }

  update(run: Run): void {
    for (const step of run.steps) {
      if (step.status === 'running') this.once(`start ${step.id}`, () => this.stepLine(step));
      if (step.retryAt) this.once(`retry ${step.id} ${step.retryAt}`, () => this.stepLine(step));
      if (!isActive(step)) this.once(`end ${step.id}`, () => this.stepLine(step));
    }
    for (const decision of run.deciding) {
      if (decision.retryAt)
        this.once(`retry ${decision.id} ${decision.retryAt}`, () => `◆ ${newsOf(decision)}`);
    }
    for (const { id, answers, reason } of run.decisions) {
      const verdicts = Object.entries(answers).map(([key, holds]) => `${key}: ${holds ? 'yes' : 'no'}`);
      this.once(`decision ${id}`, () => `◆ ${printableLine(`${verdicts.join(', ')} (${reason})`)}`);
    }
    for (const question of run.questions) {
      const lines = (): string[] => questionLines(question, { colors, width: Infinity, contextLines: 20 });
      this.once(`question ${question.id}`, () =>
        [...lines(), `  ${howToAnswer(run.id, question)}`].join('\n'),
      );
    }
  }

  close(run: Run | undefined): void {
    if (run) report(statusLine(run, colors));
  }

  private stepLine(step: StepRecord): string {
    const figures = isActive(step) ? [] : [duration(step.ms), cost(step.costUsd)];
    const news = isActive(step) && !step.retryAt ? '' : newsOf(step);
    const parts = [printableLine(step.name), this.about.get(step.node), ...figures, news];
    return `${markOf(step.status, colors)} ${parts.filter(Boolean).join('  ')}`;
  }

  private once(key: string, line: () => string): void {
    if (!this.said.has(key)) report(line());
    this.said.add(key);
  }
}
