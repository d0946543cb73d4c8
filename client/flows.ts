export { checkFlows, unreadable } from '../project/check';
export { type FlowInfo, listFlows } from '../project/flow-list';
export {
  compileText,
  expandFolders,
  listAgentFiles,
  loadFlow,
  readFlow,
  surroundingsOf,
} from '../project/flows';
