import type { Arm, CompiledFlow, Node, Sequence } from '../dsl';
import { conditionOf, detailOf, titleOf } from './labels';
import { printableLine } from './printable';
import { type Colors, columnsOf, fit } from './terminal';
import { describeFilter } from './trigger';

interface Row {
  /** The lines that lead to it. */
  guide: string;
  mark: keyof typeof MARK_COLORS;
  title: string;
  detail?: string;
  capture?: string;
}

const MARK_COLORS = {
  '●': 'cyan',
  '◆': 'yellow',
  '◇': 'magenta',
  '↻': 'magenta',
  '↺': 'magenta',
  '■': 'red',
  '▸': 'blue',
} as const;
const STEP_MARKS: Partial<Record<Node['kind'], Row['mark']>> = {
  checkpoint: '◆',
  ask: '◆',
  label: '↻',
  jump: '↺',
  stop: '■',
  fail: '■',
};
const SHORTEST_DETAIL = 8;

/** A flow as a tree that reads from top to bottom. */
export function drawing(flow: CompiledFlow, width: number, colors: Colors): string {
  const params = flow.params.map(({ name, default: value, secret }) =>
    value === undefined || secret ? name : `${name}=${value}`,
  );
  const heading = [colors.bold(printableLine(flow.name)), colors.dim(printableLine(params.join(', ')))];
  return [
    fit(params.length > 0 ? heading.join('  ') : (heading[0] ?? ''), width),
    ...(flow.trigger ? [colors.dim(printableLine(`on ${describeFilter(flow.trigger.on)}`))] : []),
    ...rowsOf(flow.body).map((row) => lineOf(row, width, colors)),
  ].join('\n');
}

function lineOf({ guide, mark, title, detail, capture }: Row, width: number, colors: Colors): string {
  const head = `${colors.dim(guide)}${colors[MARK_COLORS[mark]](mark)} ${title}`;
  const tail = capture ? colors.green(` → ${capture}`) : '';
  const room = width - columnsOf(head + tail) - 2;
  return fit(
    head + (detail && room >= SHORTEST_DETAIL ? `  ${colors.dim(fit(detail, room))}` : '') + tail,
    width,
  );
}

function rowsOf(node: Node): Row[] {
  const block = (rows: Row[], title = titleOf(node)): Row[] => [
    { guide: '', mark: '▸', title, detail: detailOf(node), capture: node.capture },
    ...rows,
  ];
  switch (node.kind) {
    case 'sequence':
      return node.capture ? block(inside(node), 'in order') : node.items.flatMap(rowsOf);
    case 'parallel':
      return block(forked(node.branches.map(rowsOf)), 'side by side');
    case 'race':
      return block(forked(node.branches.map(rowsOf)), 'race: the first to pass wins');
    case 'best': {
      const branches = node.branches.map(({ body }, index) => {
        const arm = node.arms?.[index];
        return arm ? armRows({ ...arm, body }) : rowsOf(body);
      });
      return block([...forked(branches), ...rowsOf(node.pick)]);
    }
    case 'choice':
      return node.arms.flatMap(armRows);
    case 'route':
      return block(forked(node.arms.map(armRows)));
    case 'each':
    case 'worktree':
    case 'serial':
      return block(inside(node.body));
    case 'defer':
      return block(inside(node.body), 'defer: runs at the end of its block');
    case 'call':
      return block(inside(node.flow.body));
    default: {
      const title = node.kind === 'jump' ? `back to ${node.name}` : titleOf(node);
      return [
        {
          guide: '',
          mark: STEP_MARKS[node.kind] ?? '●',
          title,
          detail: detailOf(node),
          capture: node.capture,
        },
      ];
    }
  }
}

function armRows(arm: Arm): Row[] {
  return [{ guide: '', mark: '◇', title: conditionOf(arm) }, ...(arm.body ? inside(arm.body) : [])];
}

function inside({ items }: Sequence): Row[] {
  return items.flatMap(rowsOf).map((row) => ({ ...row, guide: `│ ${row.guide}` }));
}

function forked(branches: Row[][]): Row[] {
  return branches.flatMap((rows, index) => {
    const [fork, trunk] = index < branches.length - 1 ? ['├─', '│ '] : ['└─', '  '];
    return rows.map((row, line) => ({ ...row, guide: (line === 0 ? fork : trunk) + row.guide }));
  });
}
