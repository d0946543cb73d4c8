import { textOf } from '../source/source';
import { CONDITION_START } from './condition';
import { readOptions } from './data';
import { NAME, sticky } from './names';
import type { Name, Scanner } from './scanner';
import { ANY_QUOTE, readString } from './strings';
import type { Text } from './text';
import type { StepToken, Unplaced } from './tokens';

export const STEP_START = sticky(String.raw`[$@]?(?!-)${NAME}`);

const SEGMENT = sticky(NAME);
/** The names of flows, MCP servers and their tools are not ours to restrict. */
const FOREIGN_SEGMENT = sticky(String.raw`(?:${NAME}|[./]){1,100}`);
const TAKES_FOREIGN_NAMES = /^(@call|mcp)$/i;
const BEFORE_PARENTHESIS = /[ \t]*(?=\()/y;
const BEFORE_PROMPT = new RegExp(String.raw`[ \t]*:\s*(?=${ANY_QUOTE.source})`, 'y');
const BEFORE_CAPTURE = /[ \t]*:[ \t]*/y;

export function readStep(scanner: Scanner, head: Name): Unplaced<StepToken> {
  const segments = readSegments(scanner, head);
  const options = readStepOptions(scanner);
  const prompt = readPrompt(scanner);
  if (!options && !prompt && scanner.sees(BEFORE_CAPTURE)) {
    const name = scanner.spanFrom(head.span.start);
    scanner.fail(name, 'unquoted-prompt', { name: textOf(name) });
  }
  const capture = readCapture(scanner);
  const late = readStepOptions(scanner);
  if (late) scanner.fail(late.span, 'late-options');
  return { kind: 'step', segments, options, prompt, capture };
}

export function readCapture(scanner: Scanner): Name | undefined {
  if (!scanner.take(BEFORE_CAPTURE)) return undefined;
  return scanner.takeName() ?? scanner.expected('a name for the result');
}

function readSegments(scanner: Scanner, head: Name): StepToken['segments'] {
  const pattern = TAKES_FOREIGN_NAMES.test(head.text) ? FOREIGN_SEGMENT : SEGMENT;
  const segments: StepToken['segments'] = [head];
  while (scanner.take(':')) {
    const segment = scanner.takeName(pattern);
    if (!segment) {
      scanner.offset--;
      break;
    }
    segments.push(segment);
  }
  return segments;
}

function readStepOptions(scanner: Scanner): StepToken['options'] {
  const before = scanner.offset;
  if (scanner.take(BEFORE_PARENTHESIS) === undefined || scanner.sees(CONDITION_START)) {
    scanner.offset = before;
    return undefined;
  }
  const start = scanner.offset;
  return { list: readOptions(scanner), span: scanner.spanFrom(start) };
}

function readPrompt(scanner: Scanner): Text | undefined {
  if (!scanner.take(BEFORE_PROMPT)) return undefined;
  if (scanner.sees("'")) scanner.reporter.report(scanner.spanAhead(1), 'single-quoted-prompt');
  return readString(scanner);
}
