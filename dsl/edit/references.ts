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

type Capture = [variable: string, sources: Part[]];

/** What is known at one place in a flow. */
interface Scene {
  /** The steps that can have run just before. */
  last: Part[];
  /** Those whose output stands. */
  output: Part[];
  /** What was captured since it was set apart from the `outer` one, as for an arm or a branch. */
  captures: Map<string, Part[]>;
  outer?: Scene;
}

/** They hand on the output before them. */
const PASS_THROUGH = new Set<Node['kind']>(['label', 'jump', 'defer', 'checkpoint', 'notify', 'wait']);
const HOLDS_NODES = new Set(['items', 'branches', 'body', 'flow', 'arms', 'pick']);

export function referencesOf(body: Sequence): Reference[] {
  const nodes = new Map([...walk(body)].map((node) => [node.id, node]));
  const atJumps = new Map<string, Capture[]>();
  const captured = union([...nodes.values()].map(({ capture }) => (capture ? [capture] : [])));
  let references: Reference[] = [];

  function noteVariables(of: Part, scene: Scene): void {
    for (const variable of variablesOf(of))
      references.push({ kind: 'variable', of, variable, to: sourcesOf(variable, scene) });
  }

  /** Changes `scene` into the one after the node. */
  function visit(node: Node, scene: Scene): void {
    noteVariables(node, scene);
    if (node.kind === 'checkpoint') references.push({ kind: 'retry', of: node, to: scene.output });
    if (node.kind === 'label')
      for (const [name, parts] of atJumps.get(node.id) ?? [])
        scene.captures.set(name, union([sourcesOf(name, scene), parts]));
    if (node.kind === 'jump') {
      references.push({ kind: 'label', of: node, to: [nodes.get(node.label) ?? node] });
      const carried = captured.map((name): Capture => [name, sourcesOf(name, scene)]);
      atJumps.set(node.label, [...(atJumps.get(node.label) ?? []), ...carried]);
    }
    // A condition at the start of a branch or a block is not reached by a failure before it.
    if ('branches' in node || 'body' in node) scene.last = [...scene.last, node];
    visitInside(node, scene);
    if (node.kind === 'label' || node.kind === 'defer') scene.last = [...scene.last, node];
    else if ('name' in node) scene.last = [node];
    if ('name' in node && !PASS_THROUGH.has(node.kind)) scene.output = [node];
    if (node.capture) scene.captures.set(node.capture, 'name' in node ? [node] : scene.output);
  }

  function visitInside(node: Node, scene: Scene): void {
    if ('arms' in node) noteArms(node, scene);
    if (node.kind === 'choice' || node.kind === 'route') {
      const ends = node.arms.flatMap(({ body }) => (body ? [apart(body, scene)] : []));
      const goOn = ends.filter(({ last }) => !last.every((part) => 'kind' in part && part.kind === 'jump'));
      const mayRunNone = node.kind === 'choice' && !node.arms.some(isElse);
      meet(scene, mayRunNone ? [within(scene), ...goOn] : goOn, sourcesOf);
    } else if ('branches' in node) {
      const ends = node.branches.map((branch) => apart(branch, scene));
      // Every branch runs, so what one captures replaces what was there.
      meet(scene, ends, (name, { captures }) => captures.get(name) ?? []);
      // A branch has its place in the group's output even if it only hands something on.
      scene.output = everyStepOf(scene);
    } else if (node.kind === 'each') {
      const given = [node.as, node.carry ?? []].flat().map((name): Capture => [name, [node]]);
      const { last, output } = apart(node.body, within(scene, given));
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
      for (const { capture } of arm.tests) if (capture) scene.captures.set(capture, [arm]);
    }
  }

  function apart(node: Node, scene: Scene): Scene {
    const own = within(scene);
    visit(node, own);
    return own;
  }

  const unset = captured.map((name): Capture => [name, [body]]);
  // The first pass finds the values that jumps carry back.
  for (let pass = 0; pass < 2; pass++) {
    references = [];
    visit(body, { last: [], output: [], captures: new Map(unset) });
  }
  return references;
}

function within(outer: Scene, given: Capture[] = []): Scene {
  return { ...outer, captures: new Map(given), outer };
}

function sourcesOf(name: string, { captures, outer }: Scene): Part[] {
  return captures.get(name) ?? (outer ? sourcesOf(name, outer) : []);
}

function everyStepOf({ output, last }: Scene): Part[] {
  return union([output, last]);
}

/** Makes `scene` the one in which several ways come together. */
function meet(scene: Scene, ends: Scene[], sourcesAt: typeof sourcesOf): void {
  scene.last = union(ends.map(({ last }) => last));
  scene.output = union(ends.map(({ output }) => output));
  for (const name of union(ends.map(({ captures }) => [...captures.keys()])))
    scene.captures.set(name, union(ends.map((end) => sourcesAt(name, end))));
}

function union<T>(lists: T[][]): T[] {
  return [...new Set(lists.flat())];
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
