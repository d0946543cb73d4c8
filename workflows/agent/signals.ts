import { defineSignal } from '@temporalio/workflow';
import { AGENT_EVENT_SIGNAL, type AgentEvent, type BudgetGrant } from '../../record/agent';

export const grantSignal = defineSignal<[BudgetGrant]>('tenuto:grant');
export const pauseSignal = defineSignal('tenuto:pause');
export const replySignal = defineSignal<[text: string]>('tenuto:reply');
export const agentEventSignal = defineSignal<[spool: string, event: AgentEvent]>(AGENT_EVENT_SIGNAL);
