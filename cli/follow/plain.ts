import { printableLine } from '../../display/printable';
import { dailyBudgetWait } from '../../display/words';
import type { Run } from '../../index';
import { colorsFor, report } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { commandLine, howToAnswer, howToSend, progressText } from '../terminal/words';
import type { Board, Display } from './board';
import { statusLine } from './tree';

const colors = colorsFor(process.stderr);

/** One line for each thing that happens, for logs and pipes. */
export class PlainDisplay implements Display {
  private readonly said = new Set<string>();

  constructor(
    private readonly board: Board,
    /** Whether other commands can reach the run. */
    private readonly isReachable = true,
    private readonly hide = (line: string): string => line,
  ) {}

  update(run: Run): void {
    for (const [key, line] of this.board.events(run, colors)) this.once(key, line);
    if (run.paused)
      this.once(`paused ${run.paused.at}`, () => `Paused. Go on with ${commandLine('unpause', run.id)}`);
    if (run.isCancelling) this.once('cancelling', () => 'Cancelled. Cleaning up.');
    if (this.isReachable)
      for (const name of run.awaiting ?? []) this.once(`event ${name}`, () => howToSend(run.id, name));
    const wait = dailyBudgetWait(run);
    if (run.waitsForDailyBudget?.askedIn ?? run.waitsForDailyBudget?.isDeclined)
      this.once(wait, () => printableLine(`Waiting: ${wait}.`));
    for (const decision of run.deciding) {
      if (decision.retryAt)
        this.once(`retry ${decision.id} ${decision.retryAt}`, () => `◆ ${progressText(decision)}`);
    }
    for (const { id, answers, reason } of run.decisions) {
      const verdicts = Object.entries(answers).map(([key, holds]) => `${key}: ${holds ? 'yes' : 'no'}`);
      this.once(`decision ${id}`, () => `◆ ${printableLine(`${verdicts.join(', ')} (${reason})`)}`);
    }
    for (const question of run.questions) {
      const lines = (): string[] => questionLines(question, { colors, width: Infinity, contextLines: 20 });
      const how = this.isReachable ? [`  ${howToAnswer(run.id, question)}`] : [];
      this.once(`question ${question.id}`, () => [...lines(), ...how].join('\n'));
    }
  }

  say(lines: string[]): void {
    for (const line of lines) report(line);
  }

  close(run: Run | undefined): void {
    if (run) report(statusLine(run, colors));
  }

  private once(key: string, line: () => string): void {
    if (!this.said.has(key)) report(this.hide(line()));
    this.said.add(key);
  }
}
