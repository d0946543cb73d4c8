import type { AgentProgram } from '../../../dsl/programs';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import type { Needs } from './needs';
import { opencode } from './opencode';
import { qwen } from './qwen';

export const NEEDS: Record<AgentProgram, Needs> = { claude, codex, gemini, qwen, opencode };
