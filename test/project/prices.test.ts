import { priceOf } from '../../project/models';

test.each([
  ['claude-fable-5-2', 8, 40],
  ['claude-fable-5-1', 10, 50],
  ['claude-opus-4-6', 10, 50],
  ['gemini-2.5-pro', 10, 50],
  ['us.anthropic.claude-opus-4-1-20250805-v1:0', 15, 75],
  ['claude-opus-4-20250514', 15, 75],
  ['openai/gpt-5.5-pro', 30, 180],
  ['o1-pro', 150, 600],
])('%s is counted at $%d in and $%d out', (model, input, output) => {
  expect(priceOf(model, {})).toMatchObject({ input, output });
});
