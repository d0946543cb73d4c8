export { checkFlows, unreadable } from '../project/check';
export {
  compileText,
  expandFolders,
  listAgentFiles,
  loadFlow,
  readFlow,
  surroundingsOf,
} from '../project/flows';
