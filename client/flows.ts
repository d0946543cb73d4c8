export {
  compileText,
  expandFolders,
  listAgentFiles,
  loadFlow,
  readFlow,
  surroundingsOf,
} from '../project/flows';
