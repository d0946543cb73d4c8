import { revealed } from '../../display/changes';
import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import { counted } from '../../display/words';
import type { FetchedFlow } from '../../features/sharing';
import type { AgentUse } from '../../features/sharing/inventory';

export function fetchedText(flow: FetchedFlow, colors: Colors): string {
  const { name, description, url, sha256, commands, agents, params, hides } = flow;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', colors.bold(title), ...lines.map((line) => `  ${line}`)] : [];
  const entry = (label: string, text: string): string[] => {
    const shown = printableLine(label);
    return revealed(text).map(
      (line, index) => `${colors.cyan(index === 0 ? shown : ' '.repeat(shown.length))}  ${line}`,
    );
  };
  const commandLines = (inSandbox: boolean): string[] =>
    commands
      .filter(({ sandboxed }) => sandboxed === inSandbox)
      .flatMap(({ step, text }) => entry(step, text));
  return [
    colors.bold(name) + (description ? `: ${printableLine(description)}` : ''),
    colors.dim(`${url}\nsha256 ${sha256}`),
    ...section('Commands, which run as you, with no sandbox:', commandLines(false)),
    ...section('Commands, which run in the sandbox:', commandLines(true)),
    ...section(
      'Agents:',
      agents.flatMap((agent) => entry(agent.name, permissionsText(agent))),
    ),
    ...section(
      'Parameters:',
      params.flatMap((param) => entry(param.name, param.default ?? '(required)')),
    ),
    ...(commands.length + agents.length === 0 ? ['', 'It runs no command and no agent.'] : []),
    ...hides.map((other) =>
      colors.yellow(`\n${printableLine(`It takes the same name, ${other.name}, as ${other.file}.`)}`),
    ),
  ].join('\n');
}

function permissionsText({ steps, readOnly, env }: AgentUse): string {
  return [
    counted(steps, 'step'),
    readOnly ? 'only reads' : 'can change files and run commands',
    env.length > 0 && `sees ${env.join(' and ')}`,
  ]
    .filter(Boolean)
    .join(', ');
}
