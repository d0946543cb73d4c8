import { dirname } from 'node:path';
import { CompletionItemKind } from 'vscode-languageserver';
import { nameOfFile } from '../../../dsl';
import { BUILT_IN_AGENTS, builtInAgent } from '../../../dsl/analysis/built-in-agents';
import type { FlowContext } from '../../../dsl/analysis/context';
import { BLOCK_KEYWORDS } from '../../../dsl/blocks';
import { PROGRAM_NAMES } from '../../../dsl/programs';
import { DECLARATION_KEYWORDS } from '../../../dsl/syntax/lexer';
import { isName } from '../../../dsl/syntax/names';
import { PREFIXES } from '../../../dsl/syntax/step-name';
import { PURPOSES } from '../../../project/agents/list';
import { flowFolders } from '../../../project/flow-files';
import { displayPath, filesIn } from '../../../project/folders';
import { isFlowFile } from '../../../project/locations';
import { ALIASES } from '../../../project/models';
import type { Inspection } from '../inspection';
import type { FlowRecord } from '../recorder';
import { everyMoment } from '../syntax';

export interface Suggestion {
  label: string;
  kind: CompletionItemKind;
  detail?: string;
  /** What is written, if it is more than the label. */
  text?: string;
}

/** What may take the place of the text from `start` to the cursor. */
export interface Completion {
  start: number;
  suggestions: Suggestion[];
}

export function words(
  labels: Iterable<string>,
  kind: CompletionItemKind = CompletionItemKind.Value,
): Suggestion[] {
  return [...labels].map((label) => ({ label, kind }));
}

export function models(): Suggestion[] {
  return [...ALIASES].map(([label, detail]) => ({ label, detail, kind: CompletionItemKind.Value }));
}

/** Those that exist outside the flow. */
export function lastingAgents({ host }: FlowContext): Suggestion[] {
  const agent = (label: string, detail?: string): Suggestion => ({
    label,
    detail,
    kind: CompletionItemKind.Class,
  });
  return [
    ...[...host.agentFiles.values()].map(({ name, description, file }) =>
      agent(name, description?.split('\n')[0] ?? file),
    ),
    ...Object.keys(BUILT_IN_AGENTS).map((name) =>
      agent(name, PURPOSES[builtInAgent(name) ?? 'general-purpose']),
    ),
    ...PROGRAM_NAMES.map((name) => agent(name, 'Agent program')),
    ...[...host.endpoints].map((name) => agent(name, 'Endpoint')),
  ];
}

/** All that can start a step. Of two with one label, the first counts. */
export function steps({ flow, items }: FlowRecord): Suggestion[] {
  const labels = everyMoment(items).flatMap((item) =>
    item.kind === 'step' && /^@[^:]+$/.test(item.name) && (item.isJumpedTo || item.token.options)
      ? item.name
      : [],
  );
  const known = flow.symbols.stepNames().map((name) => (name === 'bash' ? 'Bash' : name));
  return [
    ...lastingAgents(flow),
    ...words(
      [...flow.symbols.temporaryAgents.keys()].map((name) => `$${name}`),
      CompletionItemKind.Class,
    ),
    ...words(
      [...PREFIXES.keys()].map((prefix) => `${prefix}:`),
      CompletionItemKind.Keyword,
    ),
    ...words(
      [...known.filter((name) => !PREFIXES.has(name)), ...BLOCK_KEYWORDS, ...DECLARATION_KEYWORDS],
      CompletionItemKind.Keyword,
    ),
    ...words(labels, CompletionItemKind.Reference),
  ];
}

/** The flows that this file can name, each with its path. */
export function flowsFor({ path, surroundings: { lookup } }: Inspection): Map<string, string> {
  const paths = [dirname(path), ...flowFolders(lookup)].flatMap((folder) => filesIn(folder, '*.flow'));
  const usable = paths.filter((one) => isFlowFile(one) && nameOfFile(one).split('.').every(isName));
  const nearest = new Map(usable.toReversed().map((one) => [nameOfFile(one), one]));
  return new Map(
    [...nearest].filter(([, one]) => one !== path).map(([name, one]) => [name, displayPath(one, lookup.cwd)]),
  );
}
