import wrapAnsi from 'wrap-ansi';
import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import type { TestedStep } from '../../features/flow-tests';

/** Keeps a mark on the line of its step. */
const NO_BREAK = '\u00a0';

/** The steps that ran, grouped as the flow groups them: `build → [lint ✗ ‖ test] → fix`. */
export function drawPath(steps: TestedStep[], colors: Colors, width: number): string {
  const arrow = `${NO_BREAK}${colors.dim('→')} `;

  function sequence(members: TestedStep[], depth: number): string {
    return groupsOf(members, depth)
      .map((group) => (group[0].order.length === depth + 1 ? step(group[0]) : fork(group, depth + 1)))
      .join(arrow);
  }

  function fork(members: TestedStep[], depth: number): string {
    const branches = groupsOf(members, depth).map((branch) => ({
      drawn: sequence(branch, depth + 1),
      hasParts: groupsOf(branch, depth + 1).length > 1 || branch[0].inSequence.includes(depth + 2),
    }));
    if (members[0]?.inSequence.includes(depth)) return branches.map(({ drawn }) => drawn).join(arrow);
    const shown = runsOf(branches, ({ drawn }) => drawn).map(([{ drawn, hasParts }, ...same]) =>
      same.length === 0
        ? drawn
        : `${hasParts ? bracket(drawn) : drawn}${NO_BREAK}${colors.dim(`×${same.length + 1}`)}`,
    );
    return bracket(shown.join(`${NO_BREAK}${colors.dim('‖')} `));
  }

  function bracket(inside: string): string {
    return `${colors.dim('[')}${inside}${colors.dim(']')}`;
  }

  function step({ name, status }: TestedStep): string {
    const shown = printableLine(name);
    if (status === 'passed') return shown;
    return status === 'cancelled' ? colors.dim(`${shown}${NO_BREAK}−`) : colors.red(`${shown}${NO_BREAK}✗`);
  }

  return wrapAnsi(sequence(steps, 0), width, { hard: true }).replaceAll(NO_BREAK, ' ');
}

function groupsOf(steps: TestedStep[], depth: number): [TestedStep, ...TestedStep[]][] {
  return runsOf(steps, ({ order }) => order[depth]);
}

/** Groups the neighbours that have the same key. */
function runsOf<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && keyOf(run[0]) === keyOf(item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
