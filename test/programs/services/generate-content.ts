import { TOKENS, type Wire } from './wire';

/** The Gemini API. */
export const generateContent: Wire = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }, url) => ({
    model: /models\/(.*):/.exec(url)![1],
    tools: tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
    results: contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
  }),
  events({ text, call }, modelVersion) {
    const parts = [text && { text }, call && { functionCall: { name: call.name, args: call.input } }];
    return [
      {
        modelVersion,
        candidates: [{ content: { role: 'model', parts: parts.filter(Boolean) }, finishReason: 'STOP' }],
        usageMetadata: {
          promptTokenCount: TOKENS.input,
          cachedContentTokenCount: TOKENS.cached,
          candidatesTokenCount: TOKENS.output,
          totalTokenCount: TOKENS.input + TOKENS.output,
        },
      },
    ];
  },
  error: ({ status, message, type }) => ({ error: { code: status, message, status: type } }),
};
