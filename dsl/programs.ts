/** The agent programs, by the name of their command. Each has a driver in `activities/programs/`. */
export const PROGRAMS = {
  claude: { npmPackage: '@anthropic-ai/claude-code' },
  codex: { npmPackage: '@openai/codex' },
  gemini: { npmPackage: '@google/gemini-cli' },
  qwen: { npmPackage: '@qwen-code/qwen-code' },
  opencode: { npmPackage: 'opencode-ai' },
};

export type AgentProgram = keyof typeof PROGRAMS;

export const PROGRAM_NAMES = Object.keys(PROGRAMS) as AgentProgram[];

export function isProgram(runner: string): runner is AgentProgram {
  return Object.hasOwn(PROGRAMS, runner);
}
