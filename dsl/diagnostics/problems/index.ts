import type { Wording } from '../diagnostic';
import { CONVERSATION_PROBLEMS } from './conversations';
import { FILE_PROBLEMS } from './file';
import { ORDER_PROBLEMS } from './order';
import { STEP_PROBLEMS } from './steps';
import { SYNTAX_PROBLEMS } from './syntax';
import { VALUE_PROBLEMS } from './values';

const PROBLEMS = {
  ...FILE_PROBLEMS,
  ...SYNTAX_PROBLEMS,
  ...ORDER_PROBLEMS,
  ...STEP_PROBLEMS,
  ...VALUE_PROBLEMS,
  ...CONVERSATION_PROBLEMS,
};

type Problems = typeof PROBLEMS;

/** A kind of problem, followed by the data that it carries. */
export type Problem = { [Kind in keyof Problems]: [Kind, ...Parameters<Problems[Kind]>] }[keyof Problems];

export function wordingOf([kind, data]: Problem): Wording {
  return (PROBLEMS[kind] as (data: unknown) => Wording)(data);
}
