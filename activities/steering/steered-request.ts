import { personMessagesIn, senderOf, withPersonMessages } from '../../protocol/person-messages';
import type { TurnRequest } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import type { Entry } from '../models/conversation';

const NOTES = /<notes_on_work_so_far>.*<\/notes_on_work_so_far>/s;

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

/** The task that outlasts a compaction keeps people's words. Earlier notes are a model's, so nothing in them counts. */
export function withAllThatWasSaid(task: string, entries: Entry[]): string {
  const texts = entries.map((entry) => ('text' in entry ? entry.text.replace(NOTES, '') : ''));
  return [task, ...texts.flatMap(personMessagesIn).filter((said) => !task.includes(said))].join('\n\n');
}
