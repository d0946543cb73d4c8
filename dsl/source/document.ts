import type { Reporter } from '../diagnostics/reporter';
import { MAX_FILE_BYTES } from '../limits';
import { lex } from '../syntax/lexer';
import type { Lexed } from '../syntax/tokens';
import { type Entry, readSection } from './entries';
import { type FrontMatter, readFrontMatter } from './front-matter';
import { type Layout, readLayout } from './layout';
import { Source, type SourceFile } from './source';

/** A flow file, taken apart as far as that is possible without other files. */
export interface Document extends Lexed {
  name: string;
  source: Source;
  layout: Layout;
  frontMatter: FrontMatter;
  entries: Entry[];
}

export function readDocument(file: SourceFile, reporter: Reporter): Document {
  const source = readSource(file, reporter);
  const layout = readLayout(source, reporter);
  const frontMatter = readFrontMatter(layout, reporter);
  const lexed = lex(layout.flow, reporter);
  const entries = readSection(source.span(layout.notes ?? lexed.span.end), reporter);
  return { ...lexed, name: frontMatter.name ?? nameOfFile(file.file), source, layout, frontMatter, entries };
}

export function nameOfFile(file: string): string {
  if (file === '-') return 'stdin';
  const base = file.slice(Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1);
  return base.replace(/(?<=.)(\.flow\.test|\.[^.]+)$/, '');
}

export function readSource({ file, text }: SourceFile, reporter: Reporter): Source {
  if (text.length > MAX_FILE_BYTES || new TextEncoder().encode(text).length > MAX_FILE_BYTES) {
    reporter.giveUp(new Source({ file, text: '' }).span(), 'too-big');
  }
  const source = new Source({ file, text });
  const nul = source.text.indexOf('\0');
  if (nul >= 0) reporter.giveUp(source.span(nul, nul + 1), 'not-text');
  return source;
}
