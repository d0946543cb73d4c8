import { acceptedContent, inputRequired } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { findQuestion, type Question, type Reply, type RunHandle, TenutoError } from '../../index';
import { whoAmI } from '../follow/interview';
import { howToAnswer } from '../terminal/words';
import { DECISION, formOf, replyOf } from './form';
import { RUN, type Toolbox } from './toolbox';

const WHICH = {
  run: RUN,
  question: z.string().optional().describe('Its id or name. Needed only when several are open'),
};

export function addQuestionTools(tools: Toolbox): void {
  tools.add('read_inbox', {
    description: "The open questions of this project's runs, oldest first.",
    input: {},
    readOnly: true,
    call: (_input, tenuto) => tenuto.inbox({ here: true }),
  });

  tools.add('ask_person', {
    description: "Shows a run's open question to the person, in a form, and gives the run their answer.",
    input: WHICH,
    // This runs twice: to send the form, and with the form filled in.
    async call(input, tenuto, context) {
      const asked = context.mcpReq.requestState<string>();
      // By then, `last` or "the only question" may be another one than the person saw.
      const { run, question: wanted } = asked ? z.object(WHICH).parse(JSON.parse(asked)) : input;
      const handle = await tenuto.find(run);
      const question = await openQuestion(handle, wanted);
      if (asked) {
        const form = acceptedContent(context.mcpReq.inputResponses, 'form');
        if (!form)
          return `The person did not answer, so ${question.id} stays open. Ask again only if they want it.`;
        return send(handle, question, { ...replyOf(question, form), by: whoAmI() });
      }
      if (!tools.canShowForms(context))
        throw answerInTerminalError('this client cannot show forms', handle, question);
      return inputRequired({
        inputRequests: { form: inputRequired.elicit(formOf(handle.id, question)) },
        requestState: JSON.stringify({ run: handle.id, question: question.id }),
      });
    },
  });
}

export function addAnswerTool(tools: Toolbox): void {
  tools.add('answer_question', {
    description: "Answers a run's open question in the person's place. When in doubt, use ask_person.",
    input: {
      ...WHICH,
      decision: DECISION.optional().describe(
        'For a question of kind `approval`. For `text`, `approve` takes the whole default, which listings cut short',
      ),
      note: z.string().optional(),
      text: z.string().optional().describe('For a question of kind `text`. With `fields`, a JSON object'),
    },
    async call({ run, question, ...reply }, tenuto) {
      const handle = await tenuto.find(run);
      return send(handle, await openQuestion(handle, question), { ...reply, by: 'a model, over MCP' });
    },
  });
}

async function openQuestion(handle: RunHandle, wanted: string | undefined): Promise<Question> {
  const question = findQuestion((await handle.status()).questions, wanted);
  if (typeof question === 'string') throw new TenutoError(question);
  if (question.secret)
    throw answerInTerminalError('a secret must not pass through this client', handle, question);
  return question;
}

async function send(handle: RunHandle, { id }: Question, reply: Reply): Promise<object> {
  const receipt = await handle.answer({ ...reply, question: id });
  if (!receipt.taken) throw new TenutoError(`Not taken: ${receipt.reason}`);
  return { run: handle.id, ...receipt, ...reply };
}

function answerInTerminalError(why: string, { id }: RunHandle, question: Question): TenutoError {
  return new TenutoError(
    `${why}. Tell the person to answer in their own terminal: ${howToAnswer(id, question)}`,
  );
}
