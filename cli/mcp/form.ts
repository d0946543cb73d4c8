import type { ElicitRequestFormParams, PrimitiveSchemaDefinition } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { shortened } from '../../display/digest';
import { printable } from '../../display/printable';
import { type Question, type Reply, type Shape, UsageError, type Value } from '../../index';
import { promptOf, replyWith, unquotedContext } from '../../protocol/questions';
import { commandLine } from '../terminal/words';

type Fields = Record<string, PrimitiveSchemaDefinition>;

export const DECISION = z.enum(['approve', 'reject', 'retry']);

const decisionSchema = z.object({ decision: DECISION, note: z.string().optional() });

/** A question as the form that the client shows to the person. */
export function formOf(run: string, question: Question): ElicitRequestFormParams {
  const short = shortened(question);
  const isCut = short.prompt !== question.prompt || short.context !== question.context;
  const paragraphs = [
    `${run} asks: ${promptOf(short)}`,
    unquotedContext(question) && `The step before said:\n${short.context}`,
    isCut && `This is cut short. All of it: ${commandLine('status', run)}`,
  ];
  const properties = fieldsOf(question);
  const required = question.kind === 'approval' ? ['decision'] : Object.keys(properties);
  return {
    message: printable(paragraphs.filter(Boolean).join('\n\n')),
    requestedSchema: { type: 'object', properties, required },
  };
}

/** What a filled-in form says. The run itself checks that it fits the question. */
export function replyOf(question: Question, form: Record<string, unknown>): Reply {
  const { kind, fields } = question;
  if (kind === 'approval') return decisionSchema.safeParse(form).data ?? {};
  if (!fields) return typeof form.answer === 'string' ? replyWith(form.answer, question) : {};
  const filled = Object.entries(fields).filter(([name]) => Object.hasOwn(form, name));
  return {
    text: Object.fromEntries(filled.map(([name, shape]) => [name, valueOf(name, shape, form[name])])),
  };
}

function fieldsOf({ kind, canRetry, fields, choices, default: usual }: Question): Fields {
  if (kind === 'approval') {
    // With no default, so that a hasty Enter approves nothing.
    const decisions = DECISION.options.filter((one) => canRetry || one !== 'retry');
    return {
      decision: { type: 'string', title: 'Decision', enum: decisions },
      note: { type: 'string', title: 'Note' },
    };
  }
  if (fields)
    return Object.fromEntries(Object.entries(fields).map(([name, shape]) => [name, fieldOf(shape)]));
  return { answer: { type: 'string', title: 'Answer', default: usual, ...(choices && { enum: choices }) } };
}

/** These forms are flat, so a list or an object is typed as JSON. */
function fieldOf(shape: Shape): PrimitiveSchemaDefinition {
  if (shape.type === 'enum') return { type: 'string', enum: shape.values };
  if (shape.type === 'number' || shape.type === 'boolean') return { type: shape.type };
  return { type: 'string', ...(isNested(shape) && { description: `A JSON ${shape.type}` }) };
}

function valueOf(name: string, shape: Shape, given: unknown): Value {
  try {
    return (isNested(shape) ? JSON.parse(String(given)) : given) as Value;
  } catch {
    throw new UsageError(`${name} must be a JSON ${shape.type}. The question is still open`);
  }
}

function isNested({ type }: Shape): boolean {
  return type === 'list' || type === 'object';
}
