import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type CompletionItem,
  type Diagnostic,
  DiagnosticSeverity,
  type DocumentSymbol,
  type Hover,
  type Location,
  type Position,
  type Range,
  type ReferenceParams,
  type SemanticTokens,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { type Chart, chartOf } from '../../display/chart';
import { format } from '../../dsl';
import { Source, type Span } from '../../dsl/source/source';
import { UsageError } from '../../project/errors';
import { complete } from './completion';
import { type Marker, markersOf } from './diagnostics';
import { hoverAt } from './hover';
import { documentOf, type Inspection, isTestFile } from './inspection';
import { definitionsOf, mentionAt } from './names';
import type { Mention } from './names/mention';
import { outlineOf } from './outline';
import type { Project } from './project';
import { referencesTo } from './references';
import { checkRenamable, rename } from './rename';
import { semanticTokens } from './semantic-tokens';

/** The answers about one open file, in the protocol's terms. */
export class Requests {
  private readonly path: string;
  private readonly uri: string;

  constructor(
    { uri }: TextDocumentIdentifier,
    private readonly project: Project,
  ) {
    this.uri = uri;
    this.path = project.buffers.pathOf(uri);
  }

  private get inspection(): Inspection {
    return this.project.inspect(this.path);
  }

  diagnostics(): Diagnostic[] {
    return markersOf(this.inspection).map((marker) => this.diagnosticOf(marker));
  }

  codeActions({ range }: CodeActionParams): CodeAction[] {
    const [start, end] = [this.offsetOf(range.start), this.offsetOf(range.end)];
    const markers = markersOf(this.inspection).filter(({ span }) => span.start <= end && start <= span.end);
    return markers.flatMap((marker) =>
      (marker.fixes?.() ?? []).map(({ title, span, text }, _, { length }) => ({
        title,
        kind: CodeActionKind.QuickFix,
        diagnostics: [this.diagnosticOf(marker)],
        isPreferred: length === 1,
        edit: {
          changes: { [this.uri]: [{ range: this.rangeOf(span), newText: this.withOwnLineEnds(text) }] },
        },
      })),
    );
  }

  completion({ position }: TextDocumentPositionParams): CompletionItem[] {
    const surroundings = this.project.around(this.path);
    const document = documentOf(surroundings.read(this.path));
    if (!document) return [];
    const offset = this.project.buffers.offsetOf(this.path, document.source, position);
    const { start = offset, suggestions = [] } =
      complete(document, offset, surroundings, () => this.inspection) ?? {};
    const range = this.rangeOf(document.source.span(start, offset));
    const firsts = new Map(suggestions.toReversed().map((one) => [one.label, one]));
    return [...firsts.values()]
      .reverse()
      .map(({ text, ...item }) => ({ ...item, textEdit: { range, newText: text ?? item.label } }));
  }

  hover({ position }: TextDocumentPositionParams): Hover | null {
    const found = hoverAt(this.inspection, this.offsetOf(position));
    return found?.text
      ? { contents: { kind: 'markdown', value: found.text }, range: this.rangeOf(found.span) }
      : null;
  }

  definition({ position }: TextDocumentPositionParams): Location[] {
    const mention = this.mentionAt(position);
    return mention ? this.locationsOf(definitionsOf(mention, this.inspection)) : [];
  }

  references({ position, context }: ReferenceParams): Location[] {
    const mention = this.mentionAt(position);
    const all = mention ? referencesTo(mention, this.inspection, this.project) : [];
    return this.locationsOf(all.filter(({ defines }) => context.includeDeclaration || !defines));
  }

  prepareRename({ position }: TextDocumentPositionParams): Range | null {
    const mention = this.mentionAt(position);
    if (mention) checkRenamable(mention, this.inspection);
    return mention ? this.rangeOf(mention.span) : null;
  }

  rename(position: Position, newName: string, canMoveFiles: boolean): WorkspaceEdit | null {
    const mention = this.mentionAt(position);
    if (!mention) return null;
    const { buffers } = this.project;
    const { name, edits, move } = rename(mention, newName, this.inspection, this.project);
    const changes = [...edits].map(([path, mentions]) => ({
      textDocument: { uri: buffers.uriOf(path), version: null },
      edits: mentions.map((one) => ({ range: buffers.rangeOf(one), newText: name })),
    }));
    if (!move)
      return {
        changes: Object.fromEntries(changes.map(({ textDocument, edits }) => [textDocument.uri, edits])),
      };
    if (!canMoveFiles)
      throw new UsageError('The name is that of a file, and this editor cannot rename files.');
    return {
      documentChanges: [
        ...changes,
        { kind: 'rename', oldUri: buffers.uriOf(move.from), newUri: buffers.uriOf(move.to) },
      ],
    };
  }

  outline(): DocumentSymbol[] {
    return outlineOf(this.inspection, (span) => this.rangeOf(span));
  }

  /** A flow with errors is left as it is. One edit for what differs keeps the cursor in place. */
  formatting(): TextEdit[] {
    const surroundings = this.project.around(this.path);
    const source = new Source(surroundings.read(this.path));
    const { text: old } = source;
    const { text = old } = format(source, surroundings.host);
    if (text === old) return [];
    let [start, kept] = [0, 0];
    while (old[start] === text[start]) start++;
    start = start === 0 ? 0 : old.lastIndexOf('\n', start - 1) + 1;
    while (kept < Math.min(old.length, text.length) - start && old.at(-1 - kept) === text.at(-1 - kept))
      kept++;
    const end = source.endOfLine(old.length - kept);
    const newText = this.withOwnLineEnds(text.slice(start, text.length - (old.length - end)));
    return [{ range: this.rangeOf(source.span(start, end)), newText }];
  }

  semanticTokens(): SemanticTokens {
    return { data: semanticTokens(this.inspection, (span) => this.rangeOf(span)) };
  }

  /** `tenuto/graph`. Of a test, the graph of its flow. */
  graph(): Chart | null {
    const { compiled } = this.inspection.tested;
    return compiled && !this.inspection.error ? chartOf(compiled) : null;
  }

  /** `tenuto/commands`: where to run `tenuto` for this file, and the tests to give it. */
  commands(): { cwd: string; tests: string[] } {
    const { cwd } = this.project.around(this.path).workspace;
    return { cwd, tests: isTestFile(this.path) ? [this.path] : this.project.testsOf(this.path) };
  }

  private diagnosticOf({ span, kind, severity, message, cause }: Marker): Diagnostic {
    return {
      range: this.rangeOf(span),
      severity: severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      code: kind,
      source: 'tenuto',
      message,
      relatedInformation: cause && [
        { location: this.project.buffers.locationOf(cause), message: 'The error is here' },
      ],
    };
  }

  private mentionAt(position: Position): Mention | undefined {
    return mentionAt(this.inspection, this.offsetOf(position));
  }

  private locationsOf(mentions: Mention[]): Location[] {
    return mentions.map((mention) => this.project.buffers.locationOf(mention));
  }

  private offsetOf(position: Position): number {
    return this.project.buffers.offsetOf(this.path, this.inspection.source, position);
  }

  private rangeOf(span: Span): Range {
    return this.project.buffers.rangeOf({ path: this.path, span });
  }

  private withOwnLineEnds(text: string): string {
    return this.project.buffers.texts.get(this.path)?.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  }
}
