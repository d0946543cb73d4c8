import { counted } from '../../../display/words';
import { UsageError } from '../../../project/errors';
import { targetsOf } from './find';
import { dependentsOf, fileLinks } from './impact';
import { SHARES_NAMES } from './link/declare';
import { type CodeGraph, type CodeNode, type Edge, fileOf, idOf, isConstructor, withContents } from './model';

export const QUESTIONS = ['callers', 'callees', 'imports', 'impact'] as const;
export type Question = (typeof QUESTIONS)[number];

export interface Finding {
  /** Null for an import that leaves the project. */
  path: string | null;
  /** Of the call, the callee's definition, the import, or the use that makes it depend. */
  line: number;
  /** Null for a file, or for code outside any definition. */
  symbol: string | null;
  /** Only a name speaks for it. */
  guess: boolean;
  /** For `imports`: the module as it is written. */
  module?: string;
  /** For `impact`: how many steps away it is, and what it uses on the way. */
  depth?: number;
  via?: string;
}

/** For one of the things that a name means. */
export interface Answer {
  question: Question;
  /** As `src/cart.ts:Cart.total`, which names only it. */
  target: string;
  /** Missing for a file or a folder. */
  line?: number;
  findings: Finding[];
  notes: string[];
}

export interface AskOptions {
  /** How many steps `impact` goes. Default: all. */
  depth?: number;
}

type Answerer = (
  nodes: CodeNode[],
  graph: CodeGraph,
  options: AskOptions,
) => Pick<Answer, 'findings' | 'notes'>;

const MOST_TARGETS = 200;

/** One answer for each thing that the name means. It throws a `UsageError` with suggestions if there is none. */
export function ask(graph: CodeGraph, question: Question, name: string, options: AskOptions = {}): Answer[] {
  const targets = targetsOf(graph, name);
  if (targets.length > MOST_TARGETS)
    throw new UsageError(`\`${name}\` has ${targets.length} meanings. Name one, as in \`${targets[0]?.id}\``);
  return targets.map(({ id, nodes }) => ({
    question,
    target: id,
    line: nodes[0]?.kind === 'file' ? undefined : nodes[0]?.line,
    ...ANSWERERS[question](nodes, graph, options),
  }));
}

function finding(node: CodeNode, line: number, guess: boolean): Finding {
  return { path: fileOf(node).path, line, symbol: node.kind === 'file' ? null : node.fullName, guess };
}

/** Sure ones first, and each place once. */
function sorted(findings: Finding[]): Finding[] {
  const seen = new Set<string>();
  return findings
    .sort(
      (a, b) => +a.guess - +b.guess || (a.path ?? '').localeCompare(b.path ?? '', 'en') || a.line - b.line,
    )
    .filter(({ path, line, symbol }) => seen.size < seen.add(`${path}:${line}:${symbol}`).size);
}

/** The edges that cross the subject's border, and a function's calls of itself. */
function crossing(nodes: CodeNode[], direction: 'incoming' | 'outgoing'): Edge[] {
  const inside = new Set(nodes.flatMap(withContents));
  const isFunction = nodes[0]?.kind === 'function' || nodes[0]?.kind === 'method';
  return [...inside]
    .flatMap((node) => node[direction])
    .filter(({ from, to }) => !inside.has(from) || !inside.has(to) || (isFunction && to === nodes[0]));
}

function vagueNotes([node]: CodeNode[], { vagueCalls }: CodeGraph): string[] {
  const count = node?.kind === 'method' ? vagueCalls.get(node.name) : undefined;
  if (!count || node?.kind !== 'method') return [];
  return [`Not shown: ${counted(count, 'call')} of some \`${node.name}\` on a value of unknown type.`];
}

const ANSWERERS: Record<Question, Answerer> = {
  callers(nodes, graph) {
    const edges = crossing(nodes, 'incoming');
    const calls = edges.filter(({ kind }) => kind === 'call');
    const calling = new Set(calls.map(({ from }) => fileOf(from)));
    const naming = edges.filter(({ from }) => (from.kind === 'file' ? !calling.has(from) : true));
    const others = new Set(naming.filter(({ kind }) => kind !== 'call').map(({ from }) => from)).size;
    return {
      findings: sorted(calls.map(({ from, line, isGuess }) => finding(from, line, isGuess))),
      notes: [
        ...(others > 0
          ? [`It is named without a call in ${counted(others, 'place')}, which \`impact\` lists.`]
          : []),
        ...vagueNotes(nodes, graph),
      ],
    };
  },

  callees(nodes) {
    const calls = crossing(nodes, 'outgoing').filter(({ kind }) => kind === 'call');
    const constructed = new Set<CodeNode | undefined>(
      calls.map(({ to }) => (to.kind === 'method' && isConstructor(to) ? to.parent : undefined)),
    );
    const findings = calls
      .filter(({ to }) => !constructed.has(to))
      .map(({ to, isGuess }) => finding(to, to.kind === 'file' ? 1 : to.line, isGuess));
    return { findings: sorted(findings), notes: [] };
  },

  imports(nodes) {
    const files = [...new Set(nodes.map(fileOf))];
    const seen = new Set<string>();
    const findings = files
      .flatMap(({ imports }) => imports)
      .flatMap(({ module, line, files: targets, isGuess }) =>
        (targets.length > 0 ? targets : [undefined])
          .filter((file) => files.length === 1 || !file || !files.includes(file))
          .map((file): Finding => ({ path: file?.path ?? null, line, symbol: null, guess: isGuess, module })),
      )
      .filter(({ path, module }) => seen.size < seen.add(path ?? ` ${module}`).size);
    const [only] = files.length === 1 ? files : [];
    // In these languages, the files of one package see each other.
    const unasked = [
      ...(only && SHARES_NAMES[only.facts?.family ?? 'script'] ? fileLinks(only, 'outgoing') : []),
    ]
      .filter(([{ path }, { edge }]) => !edge.isGuess && !seen.has(path))
      .map(([{ path }]) => path);
    const more = unasked.length > 8 ? ` and ${unasked.length - 8} more` : '';
    const notes =
      unasked.length > 0 ? [`It uses these with no import: ${unasked.slice(0, 8).join(', ')}${more}.`] : [];
    return { findings, notes };
  },

  impact(nodes, graph, { depth: mostDepth }) {
    const dependents = dependentsOf(nodes, mostDepth);
    const byFile = nodes[0]?.kind === 'file';
    const withSymbols = new Set(dependents.flatMap(({ node }) => (node.kind === 'file' ? [] : [node.file])));
    const findings = dependents
      // An import adds nothing to the uses that follow it.
      .filter(({ node, edge }) => node.kind !== 'file' || edge.kind === 'call' || !withSymbols.has(node))
      .map(({ node, depth, edge, isGuess }) => ({
        ...finding(node, edge.line, isGuess),
        depth,
        via: idOf(byFile ? fileOf(edge.to) : edge.to),
      }));
    return { findings, notes: vagueNotes(nodes, graph) };
  },
};
