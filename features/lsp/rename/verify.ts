import { lineOf, type Span } from '../../../dsl/source/source';
import { UsageError } from '../../../project/errors';
import { testProblemsOf } from '../diagnostics';
import type { Inspection } from '../inspection';
import { namesOf } from '../names';
import { differenceOf } from './difference';

const REASONS = new Map([
  ['prompt', 'a prompt would change, as it does for a step whose name is its task'],
  ['mentions', 'a model decides this condition, and is shown each variable that its words name'],
]);

/** Throws unless the file means the same after the rename as before. */
export function verify(before: Inspection, after: Inspection, from: string, to: string): void {
  const refuse = (place: string, reason: string): never => {
    throw new UsageError(`Renaming \`${from}\` to \`${to}\` would change what ${place} means: ${reason}.`);
  };
  const [old, now] = [before.tested.compiled, after.tested.compiled];
  const broken = before.error ?? before.tested.error;
  if (broken || !old) {
    // In text that does not compile, a use may have been missed.
    if (!broken || !usesName(before, from)) return;
    throw new UsageError(`First mend the error in ${placeOf(broken.span)}: ${broken.wording.message}.`);
  }

  const error = after.error ?? after.tested.error;
  if (error || !now)
    return refuse(
      error ? placeOf(error.span) : before.file.file,
      error?.wording.message ?? 'it would not compile',
    );
  const confused = firstConfusion(before, after);
  const difference = differenceOf(old, now, from, to);
  const reason = difference && REASONS.get(difference.field);
  if (confused && !reason)
    refuse(
      difference ? `${difference.file}:${difference.line}` : placeOf(confused),
      `\`${to}\` has a meaning there already`,
    );
  if (difference)
    refuse(`${difference.file}:${difference.line}`, reason ?? 'it would compile to something else');
  const problems = testProblemsOf(after);
  if (problems.length > testProblemsOf(before).length)
    refuse(before.file.file, problems.map(({ message }) => message).join('; '));
}

/** The first mention that comes to mean another thing, or one thing with another mention. */
function firstConfusion(before: Inspection, after: Inspection): Span | undefined {
  const [old, now] = [namesOf(before).mentions, namesOf(after).mentions];
  const [forth, back] = [new Map<string, string>(), new Map<string, string>()];
  const first = old.findIndex(({ named }, index) => {
    const id = now[index]?.named.id;
    if (id === undefined || (forth.get(named.id) ?? id) !== id || (back.get(id) ?? named.id) !== named.id)
      return true;
    forth.set(named.id, id);
    back.set(id, named.id);
    return false;
  });
  return first < 0 ? now[old.length]?.span : old[first]?.span;
}

function usesName({ source, tested }: Inspection, name: string): boolean {
  const word = new RegExp(
    String.raw`(?<![\p{L}\p{N}_-])${name.replace(/[^\p{L}\p{N}]/gu, '.')}(?![\p{L}\p{N}_])`,
    'u',
  );
  return word.test(source.text) || word.test(tested.source.text);
}

function placeOf(span: Span): string {
  return `${span.source.file}:${lineOf(span)}`;
}
