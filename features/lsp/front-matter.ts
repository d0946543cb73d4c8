import { isMap, isScalar, isSeq, type Scalar } from 'yaml';
import type { Document } from '../../dsl/source/document';
import { withoutFlowText } from '../../dsl/source/front-matter';
import { scalarText } from '../../dsl/source/params';
import { linesOf, type Span, textOf, trimmed } from '../../dsl/source/source';
import { readYaml } from '../../dsl/source/yaml';
import { narrow } from './syntax';

/** A key or a value of the front matter. */
export interface Word {
  /** The keys above it, the topmost in lower case. Lists add nothing to it. */
  path: string[];
  isKey: boolean;
  text: string;
  span: Span;
}

/** As many as can be read, also of YAML that has errors. */
export function wordsOf({ layout: { frontMatter, flow } }: Document): Word[] {
  if (!frontMatter) return [];
  const lines = [...linesOf(frontMatter)];
  const words: Word[] = [];
  try {
    const { document, lineAt, columnAt } = readYaml(withoutFlowText(frontMatter, flow));
    const add = (scalar: Scalar, path: string[], isKey: boolean): void => {
      const [offset = 0] = scalar.range ?? [];
      const line = lines[lineAt(offset) - 1];
      if (!line) return;
      const tabs = /^\t*/.exec(textOf(line))?.[0].length ?? 0;
      const rest = trimmed({ ...line, start: Math.min(line.start + columnAt(offset) - 1 - tabs, line.end) });
      words.push({ path, isKey, text: scalarText(scalar), span: narrow(rest, scalarText(scalar)) });
    };
    const visit = (node: unknown, path: string[]): void => {
      if (isScalar(node) && node.value !== null) add(node, path, false);
      if (isSeq(node)) for (const item of node.items) visit(item, path);
      for (const { key, value } of isMap(node) ? node.items : []) {
        if (!isScalar(key)) continue;
        add(key, path, true);
        visit(value, [...path, path.length === 0 ? scalarText(key).toLowerCase() : scalarText(key)]);
      }
    };
    visit(document.contents, []);
  } catch (error) {
    // The compiler reports YAML that is too large or too deep.
    if (!(error instanceof RangeError)) throw error;
  }
  return words;
}

export function valueOf(words: Word[], key: string): Word | undefined {
  return words.find(({ path, isKey }) => !isKey && path.length === 1 && path[0] === key);
}

/** The key at the end of this path, or else the nearest above it that is written. */
export function keyAt(words: Word[], path: string[]): Word | undefined {
  if (path.length === 0) return undefined;
  const wanted = path.join('\n');
  const pathOf = ({ path, text }: Word): string =>
    path.length > 0 ? [...path, text].join('\n') : text.toLowerCase();
  return words.find((word) => word.isKey && pathOf(word) === wanted) ?? keyAt(words, path.slice(0, -1));
}
