import { defineSignal } from '@temporalio/workflow';
import { AGENT_EVENT_SIGNAL, type AgentEvent, type BudgetGrant, type Orders } from '../../record/agent';

export const grantSignal = defineSignal<[BudgetGrant]>('tenuto:grant');
/** The run is continuing as new, and wants the agent's state. Histories hold it under this name. */
export const handBackSignal = defineSignal('tenuto:pause');
export const ordersSignal = defineSignal<[Orders]>('tenuto:orders');
export const replySignal = defineSignal<[text: string]>('tenuto:reply');
export const agentEventSignal = defineSignal<[spool: string, event: AgentEvent]>(AGENT_EVENT_SIGNAL);
