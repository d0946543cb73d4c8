import { readFileSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isMap, parseDocument } from 'yaml';
import { type AgentFile, MAX_FILE_BYTES } from '../../dsl';
import { UsageError } from '../errors';
import type { FlowLookup } from '../flow-files';
import { displayPath, filesIn } from '../folders';
import { Places } from '../limits/places';
import { findProjectRoot } from '../locations';
import { readLatest, type UnsavedFiles } from '../text-files';
import type { Variables } from '../variables';
import { readFrontMatter } from './front-matter';
import { limitsOf } from './limits';

type EditorState = Pick<FlowLookup, 'unsaved' | 'remember'>;

/** The nearest agents first, and the user's last. Of two with one name, only the first is listed. */
export function listAgentFiles(
  cwd: string,
  variables: Variables = {},
  editor: EditorState = {},
): AgentFile[] {
  const places = new Places({ cwd, project: findProjectRoot(cwd), variables, isInWorktree: false });
  const bases = [...places.agentFolders.map((folder) => join(folder, '.claude')), places.config];
  const folders = bases.map((base) => join(base, 'agents'));
  const agents = new Map<string, AgentFile>();
  for (const path of folders.flatMap((folder) => agentFilesIn(folder, editor.unsaved))) {
    const agent = readAgentFile(path, displayPath(path, cwd), editor);
    if (agent && !agents.has(agent.name)) agents.set(agent.name, agent);
  }
  return [...agents.values()];
}

function agentFilesIn(folder: string, unsaved: UnsavedFiles = new Map()): string[] {
  const added = [...unsaved.keys()].filter(
    (path) => path.startsWith(join(folder, sep)) && path.endsWith('.md'),
  );
  return [...new Set([...filesIn(folder, '**/*.md'), ...added])]
    .filter((path) => unsaved.get(path) !== null)
    .sort();
}

function readAgentFile(
  path: string,
  file: string,
  { unsaved, remember }: EditorState,
): AgentFile | undefined {
  const stem = basename(path, '.md');
  try {
    const text = readLatest(path, file, unsaved);
    // UTF-16 with no byte order mark passes for UTF-8.
    if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text; save it as UTF-8`);
    const parse = (): AgentFile | undefined => parseAgentFile(text, stem, file);
    return remember ? remember(`agent ${file}\0${text}`, parse) : parse();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // It must not stop the flows that do not use it.
    return { name: nameIn(path) ?? stem, file, instructions: '', problem: error.message };
  }
}

/** Of a file that cannot be used. A step would take an unknown name for a role, which has every tool. */
function nameIn(path: string): string | undefined {
  try {
    if (!statSync(path).isFile()) return undefined;
    const text = readFileSync(path)
      .toString('utf8', 0, MAX_FILE_BYTES)
      .replace(/[\0\ufffd]/g, '');
    return textOf(readFrontMatter(normalized(text)).entries.get('name'));
  } catch {
    return undefined;
  }
}

function parseAgentFile(content: string, stem: string, file: string): AgentFile | undefined {
  const { entries, body, exists, problem } = readFrontMatter(normalized(content));
  if ((!exists || problem) && /^readme$/i.test(stem)) return undefined;
  if (problem) throw new UsageError(`${file}: ${problem}`);
  const model = textOf(entries.get('model'));
  return {
    name: textOf(entries.get('name')) ?? stem,
    file,
    description: textOf(entries.get('description')),
    instructions: body,
    model: model?.toLowerCase() === 'inherit' ? undefined : model,
    skills: textOf(entries.get('skills'))?.match(/[^\s,]+/g) ?? undefined,
    ...limitsOf((key) => valueOf(entries.get(key), 'core'), file),
    problem: undefined,
  };
}

function normalized(text: string): string {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

/** An entry that is not valid YAML is plain text. */
function valueOf(entry: string | undefined, schema: 'core' | 'failsafe'): unknown {
  if (entry === undefined) return undefined;
  const spaced = entry.replace(':', ': ').replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const document = parseDocument(spaced, { schema, logLevel: 'error' });
  const text = entry.slice(entry.indexOf(':') + 1).trim();
  if (document.errors.length > 0 || !isMap(document.contents)) return text;
  try {
    return Object.values(document.toJS() as object)[0];
  } catch {
    // What starts with `*` reads as an alias.
    return text;
  }
}

function textOf(entry: string | undefined): string | undefined {
  const value = [valueOf(entry, 'failsafe') ?? []].flat();
  const isText = value.every((item) => typeof item === 'string');
  return (isText ? value.join(', ') : entry?.slice(entry.indexOf(':') + 1))?.trim() || undefined;
}
