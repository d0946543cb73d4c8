import { printableLine } from '../../display/printable';
import { type Arm, type CompiledFlow, type Node, showText } from '../../dsl';
import type { Flow } from '../../dsl/compiled-flow';
import { FEATURES } from '../../features';
import { isBundledFile } from '../../project/flow-files';
import type { StepRecord } from '../../protocol/run';

/** One line of a flow's tree. */
export interface Row {
  /** The lines that lead to it. */
  guide: string;
  label: string;
  /** Set for a step: the id of its node. */
  node?: string;
  /** Its prompt or command. */
  about: string;
  /** It is a step of a bundled flow, which the person did not write. It shows once it has started. */
  isBundled?: boolean;
  /** It only hands values on within a bundled flow, and does not show once it has passed. */
  isPlumbing?: boolean;
  kind?: Node['kind'];
}

const PLUMBING: Row['kind'][] = ['value', 'operation', 'stop'];

export function outline(flow: CompiledFlow): Row[] {
  return flowRows(flow, '');
}

/** Of a bundled flow, only the steps show, with `about` in place of their prompts and scripts. */
function flowRows({ file, body }: Flow, about: string): Row[] {
  const rows = rowsOf(body);
  if (!isBundledFile(file, FEATURES)) return rows;
  return rows
    .filter(({ node }) => node !== undefined)
    .map((row) => ({
      ...row,
      guide: '',
      ...(!row.isBundled && { about, isBundled: true, isPlumbing: PLUMBING.includes(row.kind) }),
    }));
}

/** The row's prompt or command, with the values that this execution had. */
export function aboutOf({ about, isBundled }: Row, { text }: StepRecord): string {
  return about && text && !isBundled ? printableLine(text) : about;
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
      return under(`each ${node.as}`, rowsOf(node.body));
    case 'worktree':
    case 'serial':
      return under(node.kind, rowsOf(node.body));
    case 'defer':
      return under('defer (runs at the end)', rowsOf(node.body));
    case 'call':
      return under(node.name, flowRows(node.flow, printableLine(node.flow.name)));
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
          kind: node.kind,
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
