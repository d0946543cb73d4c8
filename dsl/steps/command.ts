import { optionalText } from '../analysis/glossary';
import { readOptions } from '../analysis/options';
import { duration, template, wholeNumber } from '../analysis/readers';
import { resolvePieces } from '../analysis/templates';
import type { CommandStep } from '../plan';
import { toScript } from '../shell/script';
import { showReference } from '../show';
import type { Entry } from '../source/entries';
import { asTyped, type Piece } from '../syntax/text';
import { refuseForm, refusePrompt, type StepSite } from './step-site';

const OPTIONS = { timeout: duration, retry: wholeNumber(0), stdin: template, cwd: template };

const UNCOMMITTED = 'The working tree has uncommitted changes.';

export function bash(step: StepSite): CommandStep {
  const { prompt, segments } = step.item.token;
  if (!prompt || segments.length > 1 || asTyped(prompt).trim() === '')
    refuseForm(step, `${segments[0].text}:"command"`);
  return command(step, prompt?.pieces ?? []);
}

export function tool(step: StepSite, entry: Entry): CommandStep {
  refusePrompt(step);
  return command(step, step.flow.glossary.required(entry, 'command').pieces, entry);
}

/** Git can tell, so no model is asked. A definition of the same name may give the error's words. */
export function cleanTreeGuard(step: StepSite, entry: Entry | undefined): CommandStep {
  refusePrompt(step);
  const error = entry && optionalText(entry, 'error');
  const message = (error ? asTyped(error) : UNCOMMITTED).replaceAll("'", String.raw`'\''`);
  const script = [
    'changes=$(git status --porcelain) || exit',
    String.raw`[ -z "$changes" ] || { printf '%s\n' '${message}' "$changes" >&2; exit 1; }`,
  ].join('\n');
  return { ...command(step, ['git status --porcelain'], entry), script };
}

function command(step: StepSite, pieces: Piece[], copiedFrom?: Entry): CommandStep {
  const { reporter, glossary } = step.flow;
  if (copiedFrom) glossary.countUse(copiedFrom, step.item.span);
  const { timeout, retry, stdin, cwd } = readOptions(step, step, OPTIONS);
  const parts = resolvePieces(pieces, step, 'nothing');
  const uses = parts.filter((part) => typeof part !== 'string');
  const { script, refusals, inPrograms } = toScript(
    parts.map((part) => (typeof part === 'string' ? part : null)),
  );
  for (const [index, { span, reference }] of uses.entries()) {
    const [place, program] = [refusals.get(index), inPrograms.get(index)];
    if (place) reporter.report(span, 'value-as-code', { value: showReference(reference), place });
    else if (program) reporter.report(span, 'value-in-program', { value: showReference(reference), program });
  }
  return {
    kind: 'command',
    ...step.base,
    command: parts.map((part) => (typeof part === 'string' ? part : part.reference)),
    script,
    values: uses.map(({ reference }) => reference),
    stdin,
    cwd,
    timeoutMs: timeout,
    retries: retry,
  };
}
