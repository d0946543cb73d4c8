import type { AgentProgram } from '../../dsl/programs';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';
import type { Program } from './program';
import { qwen } from './qwen';

export const DRIVERS: Record<AgentProgram, Program> = { claude, codex, gemini, qwen, opencode };
