import { personMessagesIn, senderOf, withPersonMessages } from '../../protocol/person-messages';
import type { TurnRequest } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import type { Entry } from '../models/conversation';

const END_OF_NOTES = '</notes_on_work_so_far>';

/** The request with what people have said in its message. That is also noted for the logs. */
export function steered({ told, isChat, ...request }: TurnRequest, log: Spool): TurnRequest {
  if (told) log.told(told.map((one) => `message from ${senderOf(one)}: ${one.text}`).join('\n'));
  return {
    ...request,
    message: withPersonMessages(request.message, told),
    // An agent that was going round in circles has been given a way out.
    progress: told ? undefined : request.progress,
    // A person is answered in words, whatever shape the final reply must have.
    persona: isChat ? { ...request.persona, schema: undefined } : request.persona,
  };
}

/**
 * What people have said, which a compaction adds to the task word for word. The notes of an earlier compaction are a
 * model's, so nothing in them counts.
 */
export function saidSinceTask(entries: Entry[]): string[] {
  const [opening = '', ...later] = entries.map((entry) => ('text' in entry ? entry.text : ''));
  const afterNotes = opening.split(END_OF_NOTES).slice(1).slice(-1);
  return [...afterNotes, ...later].flatMap(personMessagesIn);
}
