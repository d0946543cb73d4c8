/** Gemini CLI and Qwen Code take `@.env` in a prompt as an order to attach that file, whoever wrote it. */
export function withoutMentions(prompt: string): string {
  if (!prompt.includes('@')) return prompt;
  return `Each at sign in this message has a backslash added before it. Leave that out when you use the text.\n\n${prompt.replaceAll('@', '\\@')}`;
}
