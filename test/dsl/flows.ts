import fc from 'fast-check';

const STEPS = [
  'a',
  'b:v',
  'Plan (opus) : "use {w}"',
  'c:"one\n   two\n\n     three\n ":v',
  'd:"""x\n"y" """',
  'Bash:"echo {{P:1}} # no comment"',
  '@l',
  '@review:"Fine?"',
  '@both',
  '$agent',
];
const CONDITIONS = ['(if passed)', '(if failed):ok', '(if v)', '( if "it is so" )', '(else)', '(any failed)'];
const GAPS = [' ', ' ', ' ', '\n', '\n  ', '\n    ', '\n\t', '\n\n', ' # note\n', '\n  # aside\n  '];
const PRELUDE = '$agent := {\n  prompt: "p", # inner\n}\n@both := [a || b]\nstart:v -> more:w -> @l -> a ->';

const gap = fc.constantFrom(...GAPS);
const joined = (...parts: fc.Arbitrary<string>[]): fc.Arbitrary<string> =>
  fc.tuple(...parts).map((texts) => texts.join(''));

function sequence(depth: number): fc.Arbitrary<string> {
  const step = fc.constantFrom(...STEPS);
  const opener = fc.constantFrom('[', '[', 'worktree() => [', 'each({w}) =>\n[');
  const group =
    depth > 0 ? joined(opener, gap, sequence(depth - 1), gap, fc.constantFrom(']', ']:g', '-> ]')) : step;
  const item = fc.oneof({ arbitrary: step, weight: 4 }, group);
  const arm = joined(fc.constantFrom(...CONDITIONS), fc.constantFrom('~>', ' ~>'), gap);
  const operator = fc.constantFrom('->', '->', '||');
  const link = fc.oneof(
    joined(gap, operator, gap),
    joined(gap, operator, gap, arm),
    joined(gap, arm),
    joined(gap, arm, arm),
  );
  return joined(
    item,
    fc.array(joined(link, item), { maxLength: 4 }).map((links) => links.join('')),
  );
}

/** Flows in every kind of layout. Most of them compile. */
export const flows = joined(fc.constant(PRELUDE), gap, sequence(2));

const SCRAPS = [
  ...STEPS,
  ...CONDITIONS,
  ...GAPS,
  ...'[](){}"\':,=|$@\\#“!.<>`\0\ud83d',
  ...[
    '->',
    '||',
    '~>',
    '=>',
    ':=',
    '"""',
    '{{',
    '}}',
    '(if ',
    '---\n',
    'workflow: |\n',
    'params:',
    '*a',
    '&a ',
  ],
  ...[
    'each',
    'route',
    'race',
    'mcp:',
    '@call:self',
    '@schedule(',
    '@define-agents',
    'output=',
    '__proto__',
    'Bash:"{v}',
  ],
  ...[
    '\nDefinitions:\n',
    '\n@x: action\nworkflow: ',
    '\nx: tool\ncommand: ',
    '@x',
    'x',
    '<<',
    '$(',
    'case ',
    '[[ ',
  ],
];

/** Scraps of the language in any order, and flows with scraps dropped into them. */
export const nonsense = fc.oneof(
  fc.array(fc.constantFrom(...SCRAPS), { maxLength: 30, size: 'max' }).map((scraps) => scraps.join('')),
  fc
    .tuple(flows, fc.nat(), fc.nat(5), fc.constantFrom(...SCRAPS))
    .map(
      ([text, at, cut, scrap]) =>
        text.slice(0, at % text.length) + scrap + text.slice((at % text.length) + cut),
    ),
  fc.string({ unit: 'binary' }),
);
