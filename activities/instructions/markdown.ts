import MarkdownIt from 'markdown-it';
import { isSeq, parseDocument } from 'yaml';

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/msy;
const ENTRY = /^(?=[\w-]+ *:)/m;
/** The parser takes seconds over a long entry that is full of faults. */
const MAX_YAML_CHARS = 4000;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s\\#])+)/g;
const COMMENT = /^ {0,3}<!--.*?-->/s;

/** A file's front matter and the text below it. */
export class Markdown {
  readonly body: string;
  private readonly entries: string[];

  constructor(text: string) {
    FRONT_MATTER.lastIndex = 0;
    const [whole = '', frontMatter = ''] = FRONT_MATTER.exec(text) ?? [];
    this.entries = frontMatter.split(ENTRY);
    this.body = text.slice(whole.length).replace(/^\n+/, '').trimEnd();
  }

  /** A key's text, or its list. Each key is read by itself, since much front matter is not valid YAML. */
  values(key: string): string[] {
    const entry = this.entries.find((one) => one.split(':', 1)[0]?.trim() === key);
    if (!entry) return [];
    const values = asYaml(entry, key) ?? loosely(entry.slice(entry.indexOf(':') + 1));
    return values.map((value) => value.trim()).filter(Boolean);
  }

  text(key: string): string {
    return this.values(key).join(' ');
  }
}

function asYaml(entry: string, key: string): string[] | undefined {
  if (entry.length > MAX_YAML_CHARS) return undefined;
  const document = parseDocument(entry.replace(/^\t/gm, '  '), { schema: 'failsafe', logLevel: 'silent' });
  const node: unknown = document.errors.length === 0 ? document.get(key) : undefined;
  if (isSeq(node)) return node.items.map(String);
  return typeof node === 'string' ? [node] : undefined;
}

/** Such as a glob that starts with `*`, or a description with a colon in it. */
function loosely(written: string): string[] {
  const items = /^\s*- /.test(written) ? written.split(/^[ \t]*- /m) : [written];
  return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/s, '$2'));
}

/** The text without the comments that stand on lines of their own, and the paths that it imports. */
export function readImports(body: string): { text: string; imports: string[] } {
  if (!/@|<!--/.test(body)) return { text: body, imports: [] };
  const lines: (string | undefined)[] = body.split('\n');
  const prose: string[] = [];
  for (const { type, map, content, children } of new MarkdownIt({ html: true }).parse(body, {})) {
    for (const child of children ?? []) if (child.type === 'text') prose.push(child.content);
    if (type !== 'html_block' || !map || !COMMENT.test(content)) continue;
    const rest = content.replace(COMMENT, '').trim();
    lines.fill(undefined, ...map)[map[0]] = rest || undefined;
    prose.push(rest);
  }
  const imports = [...prose.join('\n').matchAll(IMPORT)].map(([, path = '']) => path.replaceAll('\\ ', ' '));
  const text = lines.filter((line) => line !== undefined).join('\n');
  return { text: text.trim(), imports: [...new Set(imports)] };
}
