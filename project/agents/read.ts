import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { isSeq, parseDocument } from 'yaml';
import { type AgentFile, keyMeantBy, splitToolNames } from '../../dsl';
import { UsageError } from '../errors';
import { displayPath, filesIn, projectFolders } from '../folders';
import { readTextFile } from '../text-files';

const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/msy;
const KEYS = ['name', 'description', 'tools', 'disallowedtools', 'model'];
const KEY = /^["']?([\w-]+)["']? *:/;
/** The lines of an example dialogue in a description only look like keys. */
const ANY_KEY =
  /^(?!user:|assistant:|context:)(?=[\w-]+ *:(?:\s|$)|(?:(?:disallowed)?tools|model):|["'](?:name|description|(?:disallowed)?tools|model)["']:)/im;

/** The agents of the project, then those of the user. Of two with one name, only the first is listed. */
export function listAgentFiles(cwd: string): AgentFile[] {
  const folders = [...projectFolders(cwd, '.claude/agents'), join(homedir(), '.claude/agents')];
  const agents = new Map<string, AgentFile>();
  for (const path of folders.flatMap((folder) => filesIn(folder, '**/*.md'))) {
    const agent = readAgentFile(path, displayPath(path, cwd));
    if (agent && !agents.has(agent.name)) agents.set(agent.name, agent);
  }
  return [...agents.values()];
}

function readAgentFile(path: string, file: string): AgentFile | undefined {
  const stem = basename(path, '.md');
  try {
    return parseAgentFile(readTextFile(path, file), stem, file);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // It must not stop the flows that do not use it.
    return { name: stem, file, instructions: '', problem: error.message };
  }
}

function parseAgentFile(content: string, stem: string, file: string): AgentFile | undefined {
  const text = content.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  FRONT_MATTER.lastIndex = 0;
  const [whole = '', frontMatter] = FRONT_MATTER.exec(text) ?? [];
  if (frontMatter === undefined && /^readme$/i.test(stem)) return undefined;
  const { fields, problem } = fieldsOf(frontMatter ?? '');
  const textOf = (key: string): string | undefined =>
    [fields.get(key) ?? []].flat().join(', ').trim() || undefined;
  const [model, tools, disallowed] = [textOf('model'), textOf('tools'), textOf('disallowedtools')];
  const hasNoTools = Array.isArray(fields.get('tools')) && tools === undefined;
  return {
    name: textOf('name') ?? stem,
    file,
    description: textOf('description'),
    instructions: text.slice(whole.length).trim(),
    model: model?.toLowerCase() === 'inherit' ? undefined : model,
    tools: hasNoTools ? [] : tools === undefined || tools === '*' ? undefined : splitToolNames(tools),
    disallowedTools: disallowed === undefined ? undefined : splitToolNames(disallowed),
    problem: problem && `${file}: ${problem}`,
  };
}

/** Key by key, because Claude Code writes descriptions that are not valid YAML, with colons and examples. */
function fieldsOf(frontMatter: string): { fields: Map<string, string | string[]>; problem?: string } {
  const fields = new Map<string, string | string[]>();
  const typos = new Map<string, string>();
  let problem: string | undefined;
  for (const entry of frontMatter.split(ANY_KEY)) {
    const [lead = '', written = ''] = KEY.exec(entry) ?? [];
    const key = written.toLowerCase().replace(/^disallowed[-_]/, 'disallowed');
    const meant = keyMeantBy(key, KEYS, entry.slice(lead.length));
    if (meant) typos.set(meant, written);
    if (fields.has(key)) problem ??= `\`${key}\` is given twice`;
    if (!KEYS.includes(key) || fields.has(key)) continue;
    const document = parseDocument(entry.replace(/^\t/gm, '  '), { schema: 'failsafe', logLevel: 'error' });
    const value = document.errors.length === 0 ? textsOf(document.get(written)) : undefined;
    fields.set(key, value ?? entry.slice(lead.length));
  }
  for (const [meant, written] of typos)
    if (!fields.has(meant)) problem ??= `\`${written}\` is not a known key. Did you mean \`${meant}\`?`;
  return { fields, problem };
}

function textsOf(node: unknown): string | string[] | undefined {
  if (isSeq(node)) return node.items.map(String);
  return typeof node === 'string' ? node : undefined;
}
