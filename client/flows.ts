export { checkFlows, unreadable } from '../project/check';
export { engineFlow } from '../project/flow-files';
export { type FlowInfo, listFlows } from '../project/flow-list';
export {
  compileText,
  expandFolders,
  listAgentFiles,
  loadFlow,
  readFlow,
  surroundingsOf,
} from '../project/flows';
export { syntaxGuide } from '../project/syntax-guide';
export { filesIn } from '../project/folders';
export { readTextFile } from '../project/text-files';
