import { refuse } from './errors';
import { blocksOf, type Block, type Body } from './request';
import { signatureOf } from './signature';

export function checkConversation(body: Body): void {
  const { messages } = body;
  if (messages.length === 0) refuse('messages: at least one message is required');
  const isPausedTurn = blocksOf(messages.at(-1)?.content).some(({ type }) => type === 'server_tool_use');
  if (messages.at(-1)?.role === 'assistant' && !isPausedTurn)
    refuse(
      'This model does not support assistant message prefill. The conversation must end with a user message.',
    );
  if (Array.isArray(body.system)) body.system.forEach((block) => checkText(block, 'system'));

  messages.forEach(({ content }, index) => {
    if (content.length === 0)
      refuse(
        `messages.${index}: all messages must have non-empty content except for the optional final assistant message`,
      );
    blocksOf(content).forEach((block, place) => {
      const where = `messages.${index}.content.${place}`;
      checkText(block, 'messages');
      if (block.type === 'thinking' && block.signature !== signatureOf(block.thinking, body, index))
        refuse(`${where}: Invalid \`signature\` in \`thinking\` block`);
      if (block.type === 'tool_result') checkToolResult(block, blocksOf(messages[index - 1]?.content), where);
    });
    checkCallsAreAnswered(blocksOf(content), blocksOf(messages[index + 1]?.content), index);
  });
  checkServerCalls(body);
}

/** A call of the service's own tool may wait for the next request. Anything but results ends the turn without it. */
function checkServerCalls({ messages }: Body): void {
  const waiting = new Map<string, string>();
  for (const { role, content } of messages) {
    for (const block of blocksOf(content)) {
      if (block.type === 'server_tool_use') waiting.set(block.id, block.name);
      if ('tool_use_id' in block) waiting.delete(block.tool_use_id);
      if (role !== 'user' || block.type === 'tool_result') continue;
      for (const [id, name] of waiting)
        refuse(
          `\`${name}\` tool use with id \`${id}\` was found without a corresponding \`${name}_tool_result\` block`,
        );
    }
  }
}

function checkText(block: Block, where: string): void {
  if (block.type !== 'text') return;
  if (block.text === '') refuse(`${where}: text content blocks must be non-empty`);
  if (block.text.trim() === '') refuse(`${where}: text content blocks must contain non-whitespace text`);
}

function checkToolResult(result: Block & { type: 'tool_result' }, previous: Block[], where: string): void {
  if (!callIds(previous).includes(result.tool_use_id))
    refuse(
      `${where}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${result.tool_use_id}. ` +
        'Each `tool_result` block must have a corresponding `tool_use` block in the previous message.',
    );
  if (result.is_error && !result.content?.length)
    refuse(`${where}.tool_result: content cannot be empty if \`is_error\` is true`);
  if (Array.isArray(result.content))
    blocksOf(result.content).forEach((block) => checkText(block, 'messages'));
}

function checkCallsAreAnswered(blocks: Block[], next: Block[], index: number): void {
  const calls = callIds(blocks);
  const answered = next
    .slice(0, calls.length)
    .flatMap((block) => (block.type === 'tool_result' ? block.tool_use_id : []));
  const missing = calls.filter((id) => !answered.includes(id));
  if (missing.length > 0)
    refuse(
      `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ` +
        `${missing.join(', ')}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
    );
}

function callIds(blocks: Block[]): string[] {
  return blocks.flatMap((block) => (block.type === 'tool_use' ? block.id : []));
}
