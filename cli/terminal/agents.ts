import { printableLine } from '../../display/printable';
import type { AgentInfo } from '../../project/agents/list';
import { table, widthOf, wrap } from './layout';
import { colorsFor } from './output';

const ABOUT_CHARS = 200;

const colors = colorsFor(process.stdout);

export function agentsText(all: AgentInfo[]): string {
  return [agentTable(all), ...notesOn(all)].join('\n\n');
}

function agentTable(all: AgentInfo[]): string {
  const rows = all.map((agent) => [
    `${agent.available ? colors.green('✓') : colors.red('✗')} ${printableLine(agent.name)}`,
    agent.kind,
    printableLine(about(agent)).slice(0, ABOUT_CHARS),
  ]);
  const heading = ['  AGENT', 'KIND', 'ABOUT'].map((name) => colors.dim(name));
  return table([heading, ...rows], widthOf(process.stdout));
}

function about({ kind, description, available, readOnly, model, file = '' }: AgentInfo): string {
  if (kind === 'program') return available ? description : `npm install -g ${description}`;
  if (kind === 'endpoint') return model ? `${model} at ${description}` : description;
  return `${description || file}${readOnly ? ' (read-only)' : ''}`;
}

/** Each once, as one missing key stops many agents. A program's row says all there is to say. */
function notesOn(all: AgentInfo[]): string[] {
  const notes = all
    .filter(({ kind }) => kind !== 'program')
    .flatMap(({ problem, warning }) => [
      ...(problem ? [`${colors.red('✗')} ${printableLine(problem)}`] : []),
      ...(warning ? [`${colors.yellow('!')} ${printableLine(warning)}`] : []),
    ]);
  const lines = [...new Set(notes)].map((note) =>
    wrap(note, widthOf(process.stdout) - 2)
      .map((line) => line.trim())
      .join('\n  '),
  );
  return lines.length > 0 ? [lines.join('\n')] : [];
}
