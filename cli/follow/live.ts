import { printableLine } from '../../display/printable';
import { until } from '../../display/words';
import type { Question, Run, RunHandle } from '../../index';
import type { Keyboard } from '../terminal/keyboard';
import { colorsFor } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { Screen } from '../terminal/screen';
import { howToAnswer } from '../terminal/words';
import type { Board, Display } from './board';
import { askInTerminal } from './interview';
import { statusLine } from './tree';

const colors = colorsFor(process.stderr);

const TREE_LINES_WHILE_ASKING = 7;

const LEAVE = 'Leave it going';
const CANCEL = 'Cancel the run';
const STAY = 'Keep watching';

/** The tree that moves, with questions asked in place. */
export class LiveDisplay implements Display {
  private readonly screen: Screen;
  private readonly shown = new Set<string>();
  private readonly answered = new Set<string>();
  private asking?: { id: string; withdraw: AbortController };
  private interrupted = false;
  private closed = false;

  constructor(
    private readonly handle: RunHandle,
    private readonly board: Board,
    interactive: boolean,
    private readonly leave: () => void,
    /** Whether other commands can reach the run. */
    private readonly isReachable = true,
  ) {
    this.screen = new Screen(interactive);
    const { keyboard } = this.screen;
    if (keyboard)
      keyboard.onInterrupt = () =>
        void this.interrupt(keyboard).catch((error: Error) => this.warn(error.message));
  }

  update(run: Run): void {
    const { screen, board } = this;
    if (this.asking && !run.questions.some(({ id }) => id === this.asking?.id)) this.asking.withdraw.abort();
    const next = run.questions.find(({ id }) => !this.answered.has(id));
    if (!screen.keyboard) for (const question of run.questions) this.introduce(question);
    else if (next && !this.asking && !this.interrupted) void this.ask(screen.keyboard, next);

    const timer = next?.deadline
      ? colors.dim(` · ${printableLine(next.id)} times out in ${until(next.deadline)}`)
      : '';
    // While a question is asked, the tree makes room for what it is about.
    const most = this.asking ? TREE_LINES_WHILE_ASKING : Infinity;
    screen.show((height) => [
      ...board.lines(run, {
        colors,
        width: screen.width,
        height: Math.min(most, height - 1),
        animated: true,
      }),
      statusLine(run, colors) + timer,
    ]);
  }

  say(lines: string[]): void {
    if (lines.length > 0) this.screen.keep(lines);
  }

  close(run: Run | undefined): void {
    this.closed = true;
    this.asking?.withdraw.abort();
    const layout = { colors, width: this.screen.width, height: 200 };
    // A failed run's tree shares the screen with the failure, and is drawn with that.
    const isDrawn = run && run.status !== 'failed';
    this.screen.close(isDrawn ? [...this.board.lines(run, layout), statusLine(run, colors)] : []);
  }

  private introduce(question: Question): void {
    if (this.shown.has(question.id)) return;
    this.shown.add(question.id);
    const lines = questionLines(
      { ...question, deadline: null },
      { colors, width: this.screen.width, contextLines: 40 },
    );
    const how =
      this.screen.keyboard || !this.isReachable ? [] : [`  ${howToAnswer(this.handle.id, question)}`];
    this.screen.keep([...lines, ...how, '']);
  }

  private async ask(keyboard: Keyboard, question: Question): Promise<void> {
    const withdraw = new AbortController();
    this.asking = { id: question.id, withdraw };
    this.introduce(question);
    try {
      const reply = await askInTerminal(keyboard, question, withdraw.signal);
      const receipt = reply && (await this.handle.answer(reply));
      if (receipt?.taken) this.answered.add(question.id);
      else if (receipt) this.warn(receipt.reason);
    } catch (error) {
      this.warn((error as Error).message);
    } finally {
      this.asking = undefined;
    }
  }

  /** A second Ctrl-C leaves, which loses nothing. */
  private async interrupt(keyboard: Keyboard): Promise<void> {
    if (this.interrupted) return this.leave();
    this.interrupted = true;
    const choices = this.isReachable ? [LEAVE, CANCEL, STAY] : [STAY, CANCEL];
    const choice = await keyboard.select('? The run is still going.', choices);
    this.interrupted = choice !== STAY;
    if (choice === LEAVE) this.leave();
    if (choice !== CANCEL) return;
    this.asking?.withdraw.abort();
    await this.handle.cancel({ wait: false });
  }

  private warn(message: string): void {
    if (!this.closed) this.screen.keep([colors.yellow(printableLine(message))]);
  }
}
