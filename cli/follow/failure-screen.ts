import type { Run } from '../../index';
import { failureLines } from '../terminal/failure';
import { widthOf } from '../terminal/layout';
import { colorsFor } from '../terminal/output';
import { Screen } from '../terminal/screen';
import type { Board } from './board';
import { statusLine } from './tree';

/** The command that was typed, the run's id, its status and the cursor. */
const OTHER_LINES = 4;
const LEAST_TREE_LINES = 4;
const LEAST_FAILURE_LINES = 6;
const MOST_FAILURE_LINES = 20;

/**
 * How a run went wrong, and `next`, which says what to type. On a terminal, a failed run's tree comes first, and
 * all of it fits on the screen, with `reserved` lines to spare.
 */
export function failureScreen(run: Run, board: Board, next: string[], reserved: number): string[] {
  const colors = colorsFor(process.stderr);
  const width = widthOf(process.stderr);
  const explain = (height: number): string[] =>
    (board.failure ?? failureLines)(run, { colors, width, height });
  const hints = next.map((line) => colors.dim(line));
  if (!Screen.isPossible() || run.status !== 'failed') return [...explain(MOST_FAILURE_LINES), ...hints];

  const room = Screen.height() - OTHER_LINES - next.length - reserved;
  const tree = (height: number): string[] =>
    board.lines(run, { colors, width, height: Math.max(LEAST_TREE_LINES, height) });
  const left = room - tree(LEAST_TREE_LINES).length;
  const failure = explain(Math.min(MOST_FAILURE_LINES, Math.max(LEAST_FAILURE_LINES, left)));
  return [...tree(room - failure.length), statusLine(run, colors), ...failure, ...hints];
}
