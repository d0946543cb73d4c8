import { isTestFile, type Inspection } from './inspection';
import { distinct, namesOf } from './names';
import type { Mention, Named } from './names/mention';
import type { Project } from './project';

export function referencesTo({ named }: Mention, from: Inspection, project: Project): Mention[] {
  const all = filesThatMayUse(named, from, project).flatMap(
    (path) => namesOf(project.inspect(path)).mentions,
  );
  return distinct(all.filter((mention) => mention.named.id === named.id));
}

/** `otherName` is one that it may be given, which some file may use for something else. */
export function filesThatMayUse(
  named: Named,
  from: Inspection,
  project: Project,
  otherName = named.name,
): string[] {
  const files = project.filesAround(from.path);
  const own = namesOf(from).mentions.filter((mention) => mention.named.id === named.id);
  const homes = new Set(own.map(({ path }) => path));
  const isPrivate = ['variable', 'label', 'constant'].includes(named.kind) || own.some(isTemporaryAgent);
  // An action of the library can use it from any flow.
  if (!isPrivate || [...homes].some((home) => !files.some(({ path }) => path === home)))
    return files.map(({ path }) => path);
  const testsIt = (text: string): boolean => text.includes(named.name) || text.includes(otherName);
  return files
    .filter(({ path, text }) => homes.has(path) || (isTestFile(path) && testsIt(text)))
    .map(({ path }) => path);
}

function isTemporaryAgent({ named }: Mention): boolean {
  return named.kind === 'agent' && (named.agent?.origin ?? 'temporary') === 'temporary';
}
