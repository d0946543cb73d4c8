import type { z } from 'zod';
import { abridged } from '../../../activities/tools/long-output';
import type { Tool, ToolHook } from '../../../activities/tools/tool';
import { askerIn } from './askers';
import { type LookupInput, type LookupName, LOOKUPS } from './definitions';
import { lookUpText } from './text';

function tool<Name extends LookupName>(
  name: Name,
  subject: (input: LookupInput<Name>) => string,
): Tool<LookupInput<Name>> {
  return {
    name,
    description: LOOKUPS[name].description,
    input: LOOKUPS[name].input as z.ZodType as z.ZodType<LookupInput<Name>>,
    readOnly: true,
    subject,
    async run(input, call) {
      return { content: abridged(await lookUpText(name, input, askerIn(call.activity, call.agent)), call) };
    },
  };
}

export const searchHook: ToolHook = {
  lookups: [
    tool('search', ({ query }) => query),
    tool('outline', ({ file_path }) => file_path),
    tool('code', ({ question, target }) => `${question} ${target}`),
  ],
};
