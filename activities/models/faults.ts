import type { Reply } from './provider';

/** Why a reply cannot be used, in words for the model. */
export const FAULTS = {
  empty: 'it was empty',
  repeated: 'it repeated itself over and over',
  unnamed: 'a tool call named no tool',
  arguments: "a tool call's arguments were not a JSON object",
  unparsed: 'the server could not read its tool call',
};

export function unusable(fault: string): Reply {
  return { content: [], stopReason: 'end_turn', fault };
}
