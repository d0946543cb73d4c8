import { append } from '../../../dsl/lists';
import { textOf } from '../../../dsl/source/source';
import { piecesOf } from '../../../dsl/syntax/text';
import type { Word } from '../front-matter';
import type { Inspection } from '../inspection';
import { narrow } from '../syntax';
import { flowNamed, flowNameIn, type FlowNames, paramNamed } from './in-flow';
import type { Mention, Named } from './mention';

/** The maps whose keys choose a step, by its capture or its name. */
const OF_STEPS = ['mocks', 'expect.prompts', 'expect.conversations'];

/** The names in a test's front matter. They mean what they do in its flow, and in the flows which that calls. */
export function mentionsInTest(test: Inspection, flows: FlowNames[]): Mention[] {
  const variables = new Map<string, Named[]>();
  const steps = new Map<string, Named[]>();
  for (const { variables: own, steps: ownSteps } of flows) {
    for (const { variable } of own.definitions) append(variables, variable.name, variable);
    for (const [name, { named }] of ownSteps) append(steps, name, named);
  }

  function mentionsOf({ path, isKey, text, span }: Word): Mention[] {
    const section = path.join('.');
    const mention = (all: Named[] = [], within = span): Mention[] =>
      [...new Map(all.map((named) => [named.id, named])).values()].map((named) => ({
        named,
        path: test.path,
        span:
          named.kind === 'flow'
            ? flowNameIn(narrow(within, text.replace(/^@call:/i, ''), 'last'))
            : narrow(within, named.name, 'last'),
        defines: false,
      }));
    const subject = test.subject?.flow;
    const flow = subject?.draft?.compiled;

    if (!isKey && section === 'flow' && subject)
      return mention([flowNamed(subject.path, textOf(flowNameIn(span)), flow)]);
    if (!isKey) return section === 'expect.path' ? mention(steps.get(text)) : [];
    if (section === 'params' && subject && flow) return mention([paramNamed(subject.path, text, flow)]);
    if (section === 'expect.vars') return mention(variables.get(text));
    if (section === 'available') return mention(steps.get(text));
    if (OF_STEPS.includes(section))
      return mention([...(variables.get(text) ?? []), ...(steps.get(text) ?? [])]);
    if (section !== 'conditions') return [];
    const placeholders = piecesOf(span).filter((piece) => typeof piece !== 'string');
    return [
      ...mention(text.startsWith('@') ? steps.get(text) : []),
      ...placeholders.flatMap(({ name, span }) => mention(variables.get(name), narrow(span, name))),
    ];
  }

  return test.words.flatMap(mentionsOf);
}
