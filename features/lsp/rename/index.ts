import { existsSync } from 'node:fs';
import { dirname, extname, join, relative, sep } from 'node:path';
import { nameOfFile } from '../../../dsl';
import { builtInAgent } from '../../../dsl/analysis/built-in-agents';
import { append } from '../../../dsl/lists';
import { isProgram } from '../../../dsl/programs';
import { textOf } from '../../../dsl/source/source';
import { isName } from '../../../dsl/syntax/names';
import { UsageError } from '../../../project/errors';
import type { UnsavedFiles } from '../../../project/text-files';
import { isInside } from '../buffers';
import type { Inspection } from '../inspection';
import { definitionsOf } from '../names';
import type { Mention } from '../names/mention';
import type { Project } from '../project';
import { filesThatMayUse, referencesTo } from '../references';
import { verify } from './verify';

export interface Renaming {
  /** What is written in place of each mention. */
  name: string;
  /** By path, in the order of the text. */
  edits: Map<string, Mention[]>;
  /** The file, where that gives the name. It moves after the edits. */
  move?: { from: string; to: string };
}

/** `tenuto run` follows the run whose id is in it. */
const NEXT_RUN = 'next_run';

/** Throws for a name that is not the project's to change. */
export function checkRenamable(mention: Mention, inspection: Inspection): void {
  const { kind, name } = mention.named;
  const definitions = definitionsOf(mention, inspection);
  if (kind === 'param')
    throw new UsageError('A parameter cannot be renamed here, since commands and schedules name it too.');
  if (kind === 'definition')
    throw new UsageError('Only variables, labels, agents, constants and flows can be renamed.');
  if (definitions.length === 0)
    throw new UsageError(`\`${name}\` is not defined in this project, so it cannot be renamed.`);
  refuseOutside(definitions, inspection);
}

function refuseOutside(mentions: Mention[], { path: here, surroundings }: Inspection): void {
  const { project } = surroundings.workspace;
  const isOurs = (path: string): boolean =>
    isInside(path, project) && !relative(project, path).split(sep).includes('node_modules');
  const outside = mentions.find(({ path }) => path !== here && !isOurs(path));
  if (outside)
    throw new UsageError(`\`${outside.named.name}\` is in ${outside.path}, which other projects may use.`);
}

/** Works out the edits, then compiles every flow and test that they may touch, to see that none changes its meaning. */
export function rename(mention: Mention, typed: string, inspection: Inspection, project: Project): Renaming {
  checkRenamable(mention, inspection);
  const { named } = mention;
  const [old, name] = [named.name, typed.trim().replace(/^[$@]/, '')];
  if (name === old) return { name, edits: new Map() };
  if (!isName(name)) throw new UsageError('A name consists of letters, digits, `_` and `-`.');
  if (named.kind === 'variable' && [old, name].includes(NEXT_RUN))
    throw new UsageError(
      `\`${NEXT_RUN}\` has a meaning of its own: \`tenuto run\` follows the run that it names.`,
    );
  // The bundled flows use these names, and an agent file of such a name stands in for them there.
  const builtIn = [old, name].find((one) => builtInAgent(one) ?? isProgram(one.toLowerCase()));
  if (builtIn && named.kind === 'agent' && named.agent?.origin === 'file')
    throw new UsageError(
      `\`${builtIn}\` is also an agent that comes with Tenuto, so other flows would change their agent.`,
    );

  const mentions = referencesTo(mention, inspection, project).sort((a, b) => a.span.start - b.span.start);
  refuseOutside(mentions, inspection);
  const renaming: Renaming = { name, edits: new Map(), move: moveOf(mentions, old, name) };
  for (const one of mentions) if (textOf(one.span) === old) append(renaming.edits, one.path, one);
  const { move } = renaming;
  if (move && (existsSync(move.to) || project.buffers.texts.has(move.to)))
    throw new UsageError(`${move.to} exists already.`);

  const after = project.with(textsAfter(renaming, inspection));
  for (const path of filesThatMayUse(named, inspection, project, name))
    verify(project.inspect(path), after.inspect(path === move?.from ? move.to : path), old, name);
  return renaming;
}

function moveOf(mentions: Mention[], old: string, name: string): Renaming['move'] {
  const file = mentions.find(({ span, path }) => span.end === 0 && nameOfFile(path) === old);
  return file && { from: file.path, to: join(dirname(file.path), name + extname(file.path)) };
}

function textsAfter({ name, edits, move }: Renaming, { surroundings }: Inspection): UnsavedFiles {
  const texts: UnsavedFiles = new Map();
  for (const [path, mentions] of edits) {
    const text = mentions[0]?.span.source.text ?? '';
    const kept = mentions.map(({ span }, index) =>
      text.slice(mentions[index - 1]?.span.end ?? 0, span.start),
    );
    texts.set(path, [...kept, text.slice(mentions.at(-1)?.span.end)].join(name));
  }
  if (move)
    texts.set(move.to, texts.get(move.from) ?? surroundings.read(move.from).text).set(move.from, null);
  return texts;
}
