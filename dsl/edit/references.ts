import type { Arm, Condition, Node, Sequence } from '../compiled-flow';
import { childrenOf, walk } from '../walk';

// Much in a flow is named by its place: "the step before", "the latest capture", "the label above".

export type Part = Node | Arm;

export interface Reference {
  /** `subject` is a condition's, `retry` is what a checkpoint sends back, and `rivals` are arms that keep one from running. */
  kind: 'subject' | 'retry' | 'variable' | 'label' | 'rivals';
  of: Part;
  variable?: string;
  /** The flow's body stands for its start, where a variable has no value. */
  to: Part[];
}

/** What is known at one place in a flow. */
interface Scene {
  /** The steps that can have run just before. */
  last: Part[];
  /** Those whose output stands. */
  output: Part[];
  variables: Map<string, Part[]>;
}

/** They hand on the output before them. */
const PASS_THROUGH = new Set<Node['kind']>(['label', 'jump', 'defer', 'checkpoint', 'notify', 'wait']);
const HOLDS_NODES = new Set(['items', 'branches', 'body', 'flow', 'arms', 'pick']);

export function referencesOf(body: Sequence): Reference[] {
  const nodes = new Map([...walk(body)].map((node) => [node.id, node]));
  const atJumps = new Map<string, Scene['variables']>();
  let references: Reference[] = [];

  function noteVariables(of: Part, { variables }: Scene): void {
    for (const variable of variablesOf(of))
      references.push({ kind: 'variable', of, variable, to: variables.get(variable) ?? [] });
  }

  /** Changes `scene` into the one after the node. */
  function visit(node: Node, scene: Scene): void {
    noteVariables(node, scene);
    if (node.kind === 'checkpoint') references.push({ kind: 'retry', of: node, to: scene.output });
    if (node.kind === 'label')
      scene.variables = joined([scene.variables, atJumps.get(node.id) ?? scene.variables]);
    if (node.kind === 'jump') {
      references.push({ kind: 'label', of: node, to: [nodes.get(node.label) ?? node] });
      atJumps.set(node.label, joined([scene.variables, atJumps.get(node.label) ?? scene.variables]));
    }
    // A condition at the start of a branch or a block is not reached by a failure before it.
    if ('branches' in node || 'body' in node) scene.last = [...scene.last, node];
    visitInside(node, scene);
    if (node.kind === 'label' || node.kind === 'defer') scene.last = [...scene.last, node];
    else if ('name' in node) scene.last = [node];
    if ('name' in node && !PASS_THROUGH.has(node.kind)) scene.output = [node];
    if (node.capture) scene.variables.set(node.capture, 'name' in node ? [node] : scene.output);
  }

  function visitInside(node: Node, scene: Scene): void {
    if ('arms' in node) noteArms(node, scene);
    if (node.kind === 'choice' || node.kind === 'route') {
      const ends = node.arms.flatMap(({ body }) => (body ? [apart(body, scene)] : []));
      const goOn = ends.filter(({ last }) => !last.every((part) => 'kind' in part && part.kind === 'jump'));
      const mayRunNone = node.kind === 'choice' && !node.arms.some(isElse);
      meet(scene, mayRunNone ? [scene, ...goOn] : goOn);
    } else if ('branches' in node) {
      const before = scene.variables;
      const ends = node.branches.map((branch) => apart(branch, scene));
      const captured = ends.map(
        ({ variables }) => new Map([...variables].filter(([name, to]) => to !== before.get(name))),
      );
      meet(scene, ends);
      // A branch has its place in the group's output even if it only hands something on.
      scene.output = everyStepOf(scene);
      scene.variables = new Map([...before, ...joined(captured)]);
    } else if (node.kind === 'each') {
      const given = [node.as, node.carry ?? []].flat().map((name): [string, Part[]] => [name, [node]]);
      const { last, output } = apart(node.body, {
        ...scene,
        variables: new Map([...scene.variables, ...given]),
      });
      Object.assign(scene, { last, output });
    } else if (node.kind === 'defer') apart(node.body, scene);
    else if (node.kind !== 'call') for (const child of childrenOf(node)) visit(child, scene);
  }

  function noteArms(node: Node & { arms?: Arm[] }, scene: Scene): void {
    const { arms = [] } = node;
    for (const [index, arm] of arms.entries()) {
      const leaves = arm.tests.flatMap(({ condition }) => leavesOf(condition));
      const readsOutput = leaves.some(({ kind }) => kind === 'model');
      const hasSubject = node.kind !== 'route' || !node.about;
      if (hasSubject && leaves.some(({ kind }) => /^(status|status-of|branches|model)$/.test(kind)))
        references.push({ kind: 'subject', of: arm, to: readsOutput ? everyStepOf(scene) : scene.last });
      if (isElse(arm))
        references.push({ kind: 'rivals', of: arm, to: arms.filter((other) => other !== arm) });
      else if (leaves.some(mayAskForFailure))
        references.push({ kind: 'rivals', of: arm, to: arms.slice(0, index).filter(jumps) });
      noteVariables(arm, scene);
      for (const { capture } of arm.tests) if (capture) scene.variables.set(capture, [arm]);
    }
  }

  function apart(node: Node, scene: Scene): Scene {
    const own = { ...scene, variables: new Map(scene.variables) };
    visit(node, own);
    return own;
  }

  const unset = [...nodes.values()].flatMap(({ capture }): [string, Part[]][] =>
    capture ? [[capture, [body]]] : [],
  );
  // The first pass finds the values that jumps carry back.
  for (let pass = 0; pass < 2; pass++) {
    references = [];
    visit(body, { last: [], output: [], variables: new Map(unset) });
  }
  return references;
}

function everyStepOf({ output, last }: Scene): Part[] {
  return [...new Set([...output, ...last])];
}

function meet(scene: Scene, ends: Scene[]): void {
  scene.last = [...new Set(ends.flatMap(({ last }) => last))];
  scene.output = [...new Set(ends.flatMap(({ output }) => output))];
  if (ends.length > 0) scene.variables = joined(ends.map(({ variables }) => variables));
}

function joined(all: Scene['variables'][]): Scene['variables'] {
  const result: Scene['variables'] = new Map();
  for (const [name, parts] of all.flatMap((variables) => [...variables])) {
    const known = result.get(name) ?? parts;
    result.set(name, known === parts ? parts : [...new Set([...known, ...parts])]);
  }
  return result;
}

/** Those that it reads itself, and not in a node that it holds. */
function variablesOf(part: Part): Set<string> {
  const names = new Set<string>();
  JSON.stringify(part, function (this: unknown, key, value: unknown) {
    if ((key === 'variable' || key === 'continues') && typeof value === 'string') names.add(value);
    return this === part && HOLDS_NODES.has(key) ? undefined : value;
  });
  return names;
}

function leavesOf(condition: Condition): Condition[] {
  if (condition.kind === 'not') return [condition, ...leavesOf(condition.condition)];
  return 'conditions' in condition ? condition.conditions.flatMap(leavesOf) : [condition];
}

function mayAskForFailure(leaf: Condition): boolean {
  return 'passed' in leaf ? !leaf.passed : leaf.kind === 'not' || leaf.kind === 'status-of';
}

function isElse({ tests }: Arm): boolean {
  return tests.some(({ condition }) => condition.kind === 'else');
}

function jumps({ body }: Arm): boolean {
  return body?.items.at(-1)?.kind === 'jump';
}
