import { printableLine } from '../../display/printable';
import { counted } from '../../display/words';
import type { PlanProblem } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';

const colors = colorsFor(process.stdout);

const VERDICT_COLORS = {
  done: 'dim',
  ready: 'green',
  'ready with warnings': 'yellow',
  'not ready': 'red',
} as const;

export default async function planReady(target: string | undefined, { json }: JsonOption): Promise<ExitCode> {
  const { plan, ready, merged, problems, phases } = await withTenuto((tenuto) => tenuto.plans.ready(target));
  if (json) printJson({ name: plan.name, ready, merged, problems, phases });
  else {
    const lines = phases.flatMap(({ name, verdict, problems: own }) => [
      `${printableLine(name)}: ${colors[VERDICT_COLORS[verdict]](verdict)}`,
      ...own.map(problemLine),
    ]);
    const tally = `${counted(plan.tasks.length, 'task')}${merged.length > 0 ? `, ${merged.length} merged` : ''}`;
    print([`${colors.bold(plan.name)}: ${tally}`, ...problems.map(problemLine), ...lines].join('\n'));
  }
  return ready ? EXIT.ok : EXIT.usage;
}

function problemLine({ severity, message }: PlanProblem): string {
  return `  ${colors[severity === 'error' ? 'red' : 'yellow'](`${severity}:`)} ${printableLine(message)}`;
}
