const TOO_LONG = [
  /context[ _]?(length|size|window|limit)|maximum (model|prompt) length|(prompt|input) (is )?too long/i,
  // Gemini, Copilot, Groq, Kimi and Qwen.
  /(input|prompt) token count.*exceeds|reduce the length of the messages|exceeded model token limit|range of input length/i,
  // Ollama drops the start of a conversation that does not fit, and then misses the task.
  /no user query found/i,
];

/** Few services give this cause a code, and a gateway passes on the words of whichever is behind it. */
export function saysTooLong(words: string): boolean {
  return TOO_LONG.some((pattern) => pattern.test(words));
}
