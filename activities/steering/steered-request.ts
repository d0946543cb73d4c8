import { senderOf, withPersonMessages } from '../../protocol/person-messages';
import type { TurnRequest } from '../../protocol/step';
import type { Spool } from '../../storage/spool';

/** The request with what people have said in its message. That is also noted for the logs. */
export function steered({ told, isChat, ...request }: TurnRequest, log: Spool): TurnRequest {
  if (told) log.told(told.map((one) => `message from ${senderOf(one)}: ${one.text}`).join('\n'));
  return {
    ...request,
    message: withPersonMessages(request.message, told),
    // A person is answered in words, whatever shape the final reply must have.
    persona: isChat ? { ...request.persona, schema: undefined } : request.persona,
  };
}
