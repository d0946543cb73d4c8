import { keyMeantBy } from '../../dsl';

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms;
/** In lower case, with no `-` or `_`. */
const KEYS = [
  'name',
  'description',
  'tools',
  'disallowedtools',
  'model',
  'permissionmode',
  'maxturns',
  'hooks',
  'isolation',
  'readonly',
];
/** A slip of any other key is likely to be a word of its own. */
const CHECKED_FOR_TYPOS = KEYS.filter((key) => !['hooks', 'isolation', 'readonly'].includes(key));
const OTHER_SPELLINGS = new Map([['allowedtools', 'tools']]);
/** What other programs, or people from memory, call their limits. */
const FOREIGN_LIMIT =
  /^(permissions?|deny|sandboxmode|(deny|denied|disallow|disabled?|blocked|excluded?|forbidden|restricted)(tools|commands|paths)|tools?(denied|blocked|restrictions|permissions)|hook|pretooluse)$/;
const LIMIT = '(?:(?:dis)?allowed[-_]?)?tools|permission[-_]?mode|max[-_]?turns|hooks';
const KEY = /^["']?([\w-]+)["']? *:/;
/** The lines of an example dialogue in a description only look like keys. */
const ANY_KEY = new RegExp(
  String.raw`^(?!user:|assistant:|context:)(?=[\w-]+ *:(?:\s|$)|(?:${LIMIT}|model):|["'](?:name|description|model|${LIMIT})["']:)`,
  'im',
);
const LIMIT_LINE = new RegExp(String.raw`^[ \t{]*["']?(${LIMIT})["']? *[:=]`, 'im');
/** Front matter with something before it, or in a form that Claude Code does not read either. */
const MISPLACED = new RegExp(
  String.raw`^[ \t]*(?:---+|\+\+\+).*\n(?:.*\S.*\n){0,40}?[ \t]*(?:${LIMIT}) *[:=]`,
  'im',
);

export interface FrontMatter {
  /** The text of each known key's entry, from its key on. */
  entries: Map<string, string>;
  body: string;
  exists: boolean;
  problem?: string;
}

/** Key by key, because Claude Code writes descriptions that are not valid YAML, with colons and examples. */
export function readFrontMatter(text: string): FrontMatter {
  const found = FRONT_MATTER.exec(text);
  if (found?.index === 0) {
    const [whole, inside = ''] = found;
    return { ...entriesOf(inside), body: text.slice(whole.length).trim(), exists: true };
  }
  const start = /^\s*---/.test(text) ? 0 : text.search(MISPLACED);
  const hasKeys = /^[\w-]+ *:/.test(text) && LIMIT_LINE.test(text.split('\n\n', 1).join());
  if (start < 0 && !hasKeys) return { entries: new Map(), body: text.trim(), exists: false };
  const problem =
    'its front matter must start on the first line, and have a line of `---` before and after it';
  // Its name still counts, or a step would take that name for a role, which has every tool.
  return { entries: entriesOf(text.slice(Math.max(start, 0))).entries, body: '', exists: true, problem };
}

function entriesOf(frontMatter: string): Pick<FrontMatter, 'entries' | 'problem'> {
  const entries = new Map<string, string>();
  const typos = new Map<string, string>();
  const indent = /^[ \t]*(?=[^\s#])/m.exec(frontMatter)?.[0] ?? '';
  let problem: string | undefined;
  for (const entry of frontMatter.replace(new RegExp(`^${indent}`, 'gm'), '').split(ANY_KEY)) {
    const [lead = '', written = ''] = KEY.exec(entry) ?? [];
    const joined = written.toLowerCase().replace(/[-_]/g, '');
    const key = OTHER_SPELLINGS.get(joined) ?? joined;
    const meant = keyMeantBy(key, CHECKED_FOR_TYPOS, entry.slice(lead.length));
    if (meant) typos.set(meant, written);
    if (entries.has(key)) problem ??= `\`${key}\` is given twice`;
    else if (KEYS.includes(key)) entries.set(key, entry);
    if (FOREIGN_LIMIT.test(key))
      problem ??= `\`${written}\` is not a limit that Tenuto can read. Use \`tools\`, \`disallowedTools\`, \`permissionMode\` or \`hooks\``;
    const stray = strayLimit(entry, key);
    if (stray) problem ??= `\`${stray}\` must be at the start of a line, with a colon after it`;
  }
  for (const [meant, written] of typos)
    if (!entries.has(meant)) problem ??= `\`${written}\` is not a known key. Did you mean \`${meant}\`?`;
  return { entries, problem };
}

/** A limit that YAML would take for part of the plain text before it. A block of text or a map may hold any words. */
function strayLimit(entry: string, key: string): string | undefined {
  if (!key)
    return /[{,]\s*["']?((?:disallowed)?tools)["']?\s*:/i.exec(entry)?.[1] ?? LIMIT_LINE.exec(entry)?.[1];
  const isBlock = /^.*?:[ \t]*([|>"'].*|#.*)?\n/.test(entry);
  return isBlock ? undefined : LIMIT_LINE.exec(entry.slice(entry.indexOf('\n') + 1))?.[1];
}
