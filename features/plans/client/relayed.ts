import { UsageError } from '../../../project/errors';
import { Relay, RELAY_VARIABLE } from '../../../storage/relay';

/** `plans.message` for an agent program's command, whose sandbox keeps it from the record. Nothing for any other. */
export async function relayedMessage(text?: string, to?: string): Promise<string | undefined> {
  const folder = process.env[RELAY_VARIABLE];
  if (!folder) return undefined;
  const reply = await new Relay(folder).ask({ text, to });
  if ('error' in reply) throw new UsageError(reply.error);
  return reply.text;
}
