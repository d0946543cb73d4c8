import { code, error, warning } from '../wording';

export interface Captured {
  name: string;
  line: number;
}

/** Variables, and the places where they are used. */
export const VALUE_PROBLEMS = {
  'variable-slip': ({ name, meant }: { name: string; meant: Captured }) =>
    error(
      `no step captures ${code(`{${name}}`)}`,
      `did you mean ${code(meant.name)}, captured on line ${meant.line}?`,
    ),
  'captured-later': ({ name, line }: Captured) =>
    error(
      `${code(name)} is used before it is captured, on line ${line}`,
      'move this after that step, or write `\\{` for a plain brace',
    ),
  'captured-beside': ({ name, line }: Captured) =>
    error(
      `${code(name)} is captured on line ${line} by a sibling branch of the same \`||\`, which runs at the same time`,
      'put `->` before this step, so that it runs afterwards',
    ),
  'captured-in-each': ({ name, line }: Captured) =>
    error(
      `${code(name)} is captured on line ${line} inside \`each\`, so it belongs to one item`,
      'capture the block, as in `each(…) => [ … ]:results`',
    ),
  'captured-in-defer': ({ name, line }: Captured) =>
    error(
      `${code(name)} is captured on line ${line} inside \`defer\`, which runs later`,
      'capture it in a step before the `defer`',
    ),
  'stays-as-typed': ({ name, isParam }: { name: string; isParam: boolean }) =>
    warning(
      `no step captures ${code(`{${name}}`)}, so it stays as typed`,
      isParam
        ? `for the parameter, write ${code(`{{${name}}}`)}`
        : `capture it with ${code(`:${name}`)}, or write \`\\{\` for a plain brace`,
    ),
  'not-captured': ({ name }: { name: string }) =>
    error(`no step captures ${code(`{${name}}`)}`, `add ${code(`:${name}`)} to the step that makes it`),
  'left-to-model': ({ name, meant }: { name: string; meant?: string }) =>
    warning(
      `${code(name)} is no variable or parameter, so a model decides this condition`,
      meant ? `did you mean ${code(meant)}?` : 'capture or declare it; if it is text, put it in quotes',
    ),
  'unknown-runner': ({ name, meant }: { name: string; meant?: string }) =>
    warning(
      `no agent is named ${code(name)}, so it is never available`,
      meant ? `did you mean ${code(meant)}?` : 'name an agent program or a registered endpoint',
    ),
  'value-as-code': ({ value, place }: { value: string; place: string }) =>
    error(
      `${code(value)} cannot be kept as literal text ${place}`,
      `pass it as input instead: ${code(`Bash(stdin="${value}"):"…"`)}`,
    ),
  'value-in-program': ({ value, program, example }: { value: string; program: string; example?: string }) =>
    error(
      `${code(value)} cannot be kept as literal text in code that ${code(program)} runs`,
      example
        ? `pass it as data, as in \`Bash:"${example.replaceAll('"', '\\"').replace('§', () => value)}"\`, or with \`stdin=\``
        : `pass it as input, with ${code(`Bash(stdin="${value}"):"…"`)}, or in a file that the code reads`,
    ),
};
