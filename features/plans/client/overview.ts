import { duration } from '../../../display/words';
import { dollars } from '../../../protocol/usage';
import { planBranch, shortCommit } from '../branches';
import type { Mode, Task } from '../definition';
import { problemsIn, type Readiness } from './readiness';

const STOPS: Record<Mode, string> = {
  phase: 'It stops for you after each phase, and on a major deviation.',
  deviation: 'It stops for you only on a major deviation.',
  autonomous: 'It records its own decisions and goes on.',
};

/** What a person endorses: the tasks that will start, the commands that will run, and where the work goes. */
export function overviewOf(readiness: Readiness, mode: Mode, budgetUsd: number): string {
  const { plan, merged } = readiness;
  const { name, base, setup, parallel, cooldownMs } = plan;
  const open = plan.tasks.filter(({ id }) => !merged.includes(id));
  const phases = plan.phases.map((title, index) => [
    title,
    ...open.filter(({ phase }) => phase === index + 1).map(taskLine),
  ]);
  const commands = new Set([
    ...(setup ? [setup] : []),
    ...plan.verify,
    ...plan.tasks.flatMap(({ verify }) => verify),
  ]);
  const from = base.branch ?? shortCommit(base.commit);
  const publishing = [plan.push && 'pushed to origin', plan.merge && `merged into ${from}`]
    .filter(Boolean)
    .join(' and ');
  const terms = [
    `${open.length} of ${plan.tasks.length} tasks will run, up to ${parallel} at once, on ${planBranch(name)} from ${from}.`,
    `${STOPS[mode]} It may spend ${dollars(budgetUsd)} before it asks.`,
    publishing ? `At the end the branch is ${publishing}.` : `Nothing is pushed, or merged into ${from}.`,
    ...(cooldownMs > 0 ? [`It starts ${duration(cooldownMs)} after you endorse it.`] : []),
  ];
  const lists = [
    ...phases,
    ['Commands', ...[...commands].map((command) => `- ${command}`)],
    ['Warnings', ...problemsIn(readiness, 'warning').map((warning) => `- ${warning}`)],
  ];
  return [...lists.filter((lines) => lines.length > 1), terms].map((lines) => lines.join('\n')).join('\n\n');
}

function taskLine({ id, title, role, worker, dependsOn }: Task): string {
  const who = [role, worker.agent, worker.model].filter(Boolean).join(', ');
  return `- ${id}: ${title} (${who})${dependsOn.length > 0 ? ` after ${dependsOn.join(', ')}` : ''}`;
}
