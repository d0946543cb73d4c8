export { Workspace } from '../workspace';
export { addEndpoint, type AddedEndpoint } from './endpoints';
export type { SavedAgent, SaveOptions } from './files';
export { importAgents } from './import';
export { type AgentInfo, listAgents } from './list';
export { promoteAgent, type PromotedAgent, temporaryAgents } from './promote';
