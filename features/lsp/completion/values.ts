import { CompletionItemKind } from 'vscode-languageserver';
import type { VariableReference } from '../../../dsl';
import type { FlowContext } from '../../../dsl/analysis/context';
import { parsePath, PATH } from '../../../dsl/syntax/names';
import { FlowVariables, shapeAt, showShape } from '../names/variables';
import type { Probed } from './probe';
import { type Suggestion, words } from './vocabulary';

const A_PATH = new RegExp(PATH, 'uy');

export function variables({ variables }: Probed): Suggestion[] {
  return words(variables, CompletionItemKind.Variable);
}

export function params(flow: FlowContext | undefined): Suggestion[] {
  return (flow?.params.list() ?? []).map(({ name, description }) => ({
    label: name,
    detail: description,
    kind: CompletionItemKind.TypeParameter,
  }));
}

/** The fields of `review.concerns[0]`: those of its shape, and those that the flow reads elsewhere. */
export function fields(
  reference: string,
  { inspection: { record, path: file }, item }: Probed,
): Suggestion[] {
  const [name, ...path] = parsePath(reference);
  const at = item ?? record?.items[0];
  if (!record || !at) return [];
  const all = new FlowVariables(record, file);
  const variable = all.find(String(name), at);
  const shape = shapeAt(variable?.shape(), path);
  const declared = Object.entries(shape?.type === 'object' ? shape.fields : {});
  const read = record.values.flatMap((use) => {
    if (!variable || all.find(use.name, use.item) !== variable) return [];
    const { text } = use.span.source;
    A_PATH.lastIndex = text.indexOf(use.name, use.span.start) + use.name.length;
    const used = parsePath(A_PATH.exec(text)?.[0] ?? '');
    const next = used[path.length];
    return typeof next === 'string' && startsWith(used, path) ? next : [];
  });
  const hasLength = shape?.type === 'list' || shape?.type === 'string';
  return [
    ...declared.map(([label, field]) => ({
      label,
      detail: showShape(field),
      kind: CompletionItemKind.Field,
    })),
    ...words([...read, ...(hasLength ? ['length'] : [])], CompletionItemKind.Field),
  ];
}

/** All items of a list are taken to be alike. */
function startsWith(path: VariableReference['path'], start: VariableReference['path']): boolean {
  return start.every(
    (part, index) => part === path[index] || (typeof part === 'number' && typeof path[index] === 'number'),
  );
}
