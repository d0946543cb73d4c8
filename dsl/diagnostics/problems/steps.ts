import { nearest } from '../../spelling';
import { code, didYouMean, error, listOf, warning } from '../wording';

const INSTEAD = {
  operator: 'use `->`, `||`, `race()` or a condition',
  loop: 'use `each(…) => [ … ]`, or a label and a jump: `@try -> step (if failed)~> @try`',
  aggregator: 'capture the group, as in `[a || b]:both`, and give `{both}` to a step',
};

export type ProseKind = keyof typeof INSTEAD;

function suggest(name: string, known: string[], owner: string, noun: string): string {
  const all = known.length > 0 ? listOf(known, 'and') : `no ${noun}`;
  return didYouMean(nearest(name, known)) ?? `${code(owner)} takes ${all}`;
}

/** One step: its name, its options and its prompt. */
export const STEP_PROBLEMS = {
  'name-slip': ({ name, meant }: { name: string; meant: string }) =>
    error(`nothing is named ${code(name)}`, didYouMean(meant)),
  role: ({ name }: { name: string }) =>
    warning(
      `${code(name)} is not defined, so \`general-purpose\` runs in that role`,
      'to give it instructions, define it with `:=` or in `.claude/agents/`',
    ),
  'unreadable-agent': ({ name, reason }: { name: string; reason: string }) =>
    error(`cannot use the agent ${code(name)}`, reason),
  'temporary-base': ({ name }: { name: string }) =>
    error(
      `${code(name)} is defined in this file, so it cannot be a base`,
      'use a built-in agent or an agent file',
    ),
  'constant-as-step': ({ name }: { name: string }) =>
    error(
      `${code(name)} is a constant, not an agent`,
      `use it in a prompt: ${code(`general-purpose:"${name}"`)}`,
    ),
  'prose-definition': ({ name, kind }: { name: string; kind: ProseKind }) =>
    error(`the custom ${kind} ${code(name)} is prose, with no exact meaning`, INSTEAD[kind]),
  'unknown-tool': ({ name }: { name: string }) =>
    error(`no tool is named ${code(name)}`, `add ${code(`${name}: tool`)} under \`Definitions:\``),
  'unknown-operation': ({ name, meant }: { name: string; meant?: string }) =>
    error(
      `Tenuto has no operation ${code(name)}`,
      meant ? `did you mean ${code(`tenuto:${meant}`)}?` : 'the page on the language lists them',
    ),
  'wrong-form': ({ name, form }: { name: string; form: string }) =>
    error(`${code(name)} is incomplete`, `write ${code(form)}`),
  'fields-beside-args': () =>
    error('with `args`, an activity takes no other argument', 'put each one in that list'),
  'carry-runs-in-order': () =>
    error('with `carry`, the items run one after another', 'remove `limit`, `after` and `flat`'),
  'takes-no-prompt': ({ name }: { name: string }) => error(`${code(name)} takes no prompt`, 'remove it'),
  'unknown-option': ({ name, step, known }: { name: string; step: string; known: string[] }) =>
    error(`${code(step)} has no option ${code(name)}`, suggest(name, known, step, 'options')),
  'unnamed-option': ({ step }: { step: string }) =>
    error(`${code(step)} does not know what this value is for`, 'write it as `name=value`'),
  'repeated-option': ({ name }: { name: string }) => error(`${code(name)} is given twice`, 'remove one'),
  'bad-option': ({ name, value, expected }: { name: string; value: string; expected: string }) =>
    error(`${code(name)} cannot be ${code(value)}`, `expected ${expected}`),
  'option-not-fixed': ({ name }: { name: string }) =>
    error(
      `${code(name)} must be known before the run, so it cannot use a variable or a parameter`,
      'write the value itself',
    ),
  'all-variables-for-agent': () =>
    error(
      '`env=all` is only for commands',
      'list the variables that this agent may see, as in `env=[API_URL]`',
    ),
  'bad-shape': ({ value }: { value: string }) =>
    error(
      `${code(value)} is not a shape`,
      'use `string`, `number`, `boolean`, `any`, `"a"|"b"`, `[shape]` or `{field: shape}`',
    ),
  'default-is-no-choice': ({ value, choices }: { value: string; choices: string[] }) =>
    error(`the default ${code(value)} is not one of the choices`, `use ${listOf(choices, 'or')}`),
  'cannot-call': ({ name, reason }: { name: string; reason: string }) =>
    error(`cannot call ${code(name)}`, reason),
  'unknown-argument': ({ name, flow, known }: { name: string; flow: string; known: string[] }) =>
    error(`the flow ${code(flow)} has no parameter ${code(name)}`, suggest(name, known, flow, 'parameters')),
  'missing-arguments': ({ flow, names }: { flow: string; names: string[] }) =>
    error(
      `the flow ${code(flow)} needs ${listOf(names, 'and')}`,
      `write ${code(`@call:${flow}(${names.map((name) => `${name}="…"`).join(', ')})`)}`,
    ),
};
