import { z } from 'zod';
import type { Input } from './calls';

export const MAX_NOTE_LENGTH = 10_000;

const text = z.string().optional().catch(undefined);
const outputSchema = z.object({
  continue: z.boolean().optional().catch(undefined),
  stopReason: text,
  systemMessage: text,
  decision: text,
  reason: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: text,
      permissionDecisionReason: text,
      updatedInput: z.record(z.string(), z.unknown()).optional().catch(undefined),
      additionalContext: text,
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
    })
    .optional()
    .catch(undefined),
});

/** What a hook has to say about a call. */
export interface HookResult {
  /** Why it blocks the call, or objects to what the call did. */
  objection?: string;
  /** Set if a person is to decide: what asks for that. */
  ask?: string;
  input?: Input;
  response?: unknown;
  /** For the model. */
  note?: string;
}

export function parseOutput(stdout: string): z.infer<typeof outputSchema> | undefined {
  try {
    return outputSchema.parse(JSON.parse(stdout));
  } catch {
    // Plain text means nothing.
    return undefined;
  }
}

/** `blocking` is the stderr of a hook that exited with 2. */
export function resultOf(
  name: string,
  output: z.infer<typeof outputSchema> = {},
  blocking?: string,
): HookResult {
  const { hookSpecificOutput: specific = {} } = output;
  const decision = specific.permissionDecision ?? output.decision;
  const reason = (specific.permissionDecisionReason ?? output.reason ?? blocking)?.slice(0, MAX_NOTE_LENGTH);
  const objects =
    blocking !== undefined || [decision, output.decision].some((one) => /^(deny|block)$/.test(one ?? ''));
  return {
    objection: objects ? `${name} says: ${reason || 'no'}` : undefined,
    ask: decision === 'ask' || decision === 'defer' ? `${name}${reason ? ` (${reason})` : ''}` : undefined,
    input: specific.updatedInput,
    response: specific.updatedToolOutput ?? specific.updatedMCPToolOutput,
    note: specific.additionalContext?.slice(0, MAX_NOTE_LENGTH),
  };
}
