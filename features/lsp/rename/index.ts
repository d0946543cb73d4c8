import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { nameOfFile } from '../../../dsl';
import { append } from '../../../dsl/lists';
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
  const outside = definitions.find(
    ({ path }) => path !== inspection.path && !isInside(path, inspection.surroundings.workspace.project),
  );
  if (kind === 'param') throw new UsageError('A parameter cannot be renamed here, since commands and schedules name it too.');
  if (kind === 'definition') throw new UsageError('Only variables, labels, agents, constants and flows can be renamed.');
  if (definitions.length === 0) throw new UsageError(`\`${name}\` is not defined in this project, so it cannot be renamed.`);
  if (outside) throw new UsageError(`\`${name}\` is defined in ${outside.path}, which other projects may use.`);
}

/** Works out the edits, then compiles every flow and test that they may touch, to see that none changes its meaning. */
export function rename(mention: Mention, typed: string, inspection: Inspection, project: Project): Renaming {
  checkRenamable(mention, inspection);
  const { named } = mention;
  const [old, name] = [named.name, typed.trim().replace(/^[$@]/, '')];
  if (name === old) return { name, edits: new Map() };
  if (!isName(name)) throw new UsageError('A name consists of letters, digits, `_` and `-`.');
  if (named.kind === 'variable' && [old, name].includes(NEXT_RUN))
    throw new UsageError(`\`${NEXT_RUN}\` has a meaning of its own: \`tenuto run\` follows the run that it names.`);

  const mentions = referencesTo(mention, inspection, project).sort((a, b) => a.span.start - b.span.start);
  const renaming: Renaming = { name, edits: new Map(), move: moveOf(mentions, old, name) };
  for (const one of mentions) if (textOf(one.span) === old) append(renaming.edits, one.path, one);
  const { move } = renaming;
  if (move && (existsSync(move.to) || project.buffers.texts.has(move.to))) throw new UsageError(`${move.to} exists already.`);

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
    const kept = mentions.map(({ span }, index) => text.slice(mentions[index - 1]?.span.end ?? 0, span.start));
    texts.set(path, [...kept, text.slice(mentions.at(-1)?.span.end)].join(name));
  }
  if (move) texts.set(move.to, texts.get(move.from) ?? surroundings.read(move.from).text).set(move.from, null);
  return texts;
}
