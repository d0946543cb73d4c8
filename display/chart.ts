import type { Arm, CompiledFlow, Node } from '../dsl';
import { conditionOf, detailOf, titleOf } from './labels';
import { describeFilter } from './trigger';

export interface Box {
  id: string;
  /** `join` is where branches, or the items of a block, come together again. */
  kind: Node['kind'] | 'start' | 'end' | 'join';
  name: string;
  detail?: string;
  capture?: string;
  line?: number;
}

export interface Edge {
  from: string;
  to: string;
  label?: string;
  /** A jump back. */
  loop?: boolean;
}

/** A flow as boxes and the ways between them. */
export interface Chart {
  name: string;
  nodes: Box[];
  edges: Edge[];
}

/** The start of an edge that has yet to find its end. */
type Exit = Pick<Edge, 'from' | 'label'>;

export function chartOf(flow: CompiledFlow): Chart {
  const chart: Chart = { name: flow.name, nodes: [], edges: [] };

  function add(box: Box, entries: Exit[]): Exit[] {
    chart.nodes.push(box);
    for (const entry of entries) chart.edges.push({ ...entry, to: box.id });
    return [{ from: box.id }];
  }

  function connect(node: Node, entries: Exit[]): Exit[] {
    const { id, kind, capture } = node;
    const box = { id, kind, name: titleOf(node), detail: detailOf(node) || undefined, line: node.at.line };
    const join = (exits: Exit[]): Exit[] =>
      add({ id: `${id}_end`, kind: 'join', name: 'join', capture }, exits);
    switch (node.kind) {
      case 'sequence':
        return node.items.reduce((exits, item) => connect(item, exits), entries);
      case 'parallel':
      case 'race': {
        const fork = add(box, entries);
        return join(node.branches.flatMap((branch) => connect(branch, fork)));
      }
      case 'best': {
        add(box, entries);
        const exits = node.branches.flatMap(({ body }, index) => {
          const arm = node.arms?.[index];
          return connect(body, [{ from: id, label: arm && conditionOf(arm) }]);
        });
        return connect(
          { ...node.pick, capture },
          add({ id: `${id}_end`, kind: 'join', name: 'join' }, exits),
        );
      }
      case 'each':
      case 'worktree':
      case 'serial':
        return join(connect(node.body, add(box, entries)));
      case 'defer':
        // The clean-up is a side road, and the flow goes on from the `defer` itself.
        add(box, entries);
        connect(node.body, [{ from: id, label: 'at the end' }]);
        return [{ from: id }];
      case 'call':
        return join(connect(node.flow.body, add(box, entries)));
      case 'choice':
      case 'route': {
        add({ ...box, capture }, entries);
        const exits = node.arms.flatMap((arm) => connectArm(arm, id));
        return node.kind === 'route' || coversAll(node.arms)
          ? exits
          : [...exits, { from: id, label: 'otherwise' }];
      }
      case 'jump':
        for (const entry of entries) chart.edges.push({ ...entry, to: node.label, loop: true });
        return [];
      default: {
        const exits = add({ ...box, capture }, entries);
        return kind === 'stop' || kind === 'fail' ? [] : exits;
      }
    }
  }

  function connectArm(arm: Arm, choice: string): Exit[] {
    const entry = [{ from: choice, label: conditionOf(arm) }];
    return arm.body ? connect(arm.body, entry) : [];
  }

  const on = flow.trigger && { detail: `on ${describeFilter(flow.trigger.on)}` };
  const exits = connect(flow.body, add({ id: 'start', kind: 'start', name: flow.name, ...on }, []));
  if (exits.length > 0) add({ id: 'end', kind: 'end', name: 'end' }, exits);
  return chart;
}

/** Whether some arm runs in every case: there is an `else`, or an arm for each status. */
function coversAll(arms: Arm[]): boolean {
  const conditions = arms
    .flatMap(({ tests, body }) => (body && tests.length === 1 ? tests : []))
    .map((test) => test.condition);
  const statuses = new Set(
    conditions.flatMap((condition) => (condition.kind === 'status' ? condition.passed : [])),
  );
  return statuses.size === 2 || conditions.some(({ kind }) => kind === 'else');
}
