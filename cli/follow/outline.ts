import { printableLine } from '../../display/printable';
import { type Arm, type CompiledFlow, type Node, showArgument, showText } from '../../dsl';

/** One line of a flow's tree. */
export interface Row {
  /** The lines that lead to it. */
  guide: string;
  label: string;
  /** Set for a step: the id of its node. */
  node?: string;
  /** Its prompt or command. */
  about: string;
}

export function outline(flow: CompiledFlow): Row[] {
  return rowsOf(flow.body);
}

function rowsOf(node: Node): Row[] {
  switch (node.kind) {
    case 'sequence':
      return node.items.flatMap(rowsOf);
    case 'parallel':
      return sideBySide(node.branches);
    case 'race':
      return under('race', sideBySide(node.branches));
    case 'best':
      return under('best', [...sideBySide(node.branches.map(({ body }) => body)), ...rowsOf(node.pick)]);
    case 'choice':
      return node.arms.flatMap(armRows);
    case 'route':
      return under('route', node.arms.flatMap(armRows));
    case 'each':
      return under(`each ${showArgument(node.over)}`, rowsOf(node.body));
    case 'worktree':
    case 'serial':
      return under(node.kind, rowsOf(node.body));
    case 'defer':
      return under('defer (runs at the end)', rowsOf(node.body));
    case 'call':
      return under(node.name, rowsOf(node.flow.body));
    case 'label':
      return under(`${node.name} (up to ${node.maxPasses} passes)`, []);
    case 'jump':
      return under(`↺ ${node.name}`, []);
    default: {
      const about = printableLine(showText(node).slice(0, 300));
      return [
        {
          guide: '',
          label: printableLine(node.name),
          node: node.id,
          about: about === node.name ? '' : about,
        },
      ];
    }
  }
}

function armRows({ tests, body }: Arm): Row[] {
  return body ? under(tests.map(({ text }) => `(${text})`).join(' '), rowsOf(body)) : [];
}

function under(heading: string, rows: Row[]): Row[] {
  return [
    { guide: '', label: printableLine(heading), about: '' },
    ...rows.map((row) => ({ ...row, guide: `  ${row.guide}` })),
  ];
}

function sideBySide(branches: Node[]): Row[] {
  return branches.flatMap((branch, index) => {
    const isLast = index === branches.length - 1;
    const fork = index === 0 ? '┌ ' : isLast ? '└ ' : '├ ';
    const trunk = isLast ? '  ' : '│ ';
    return rowsOf(branch).map((row, line) => ({ ...row, guide: (line === 0 ? fork : trunk) + row.guide }));
  });
}
