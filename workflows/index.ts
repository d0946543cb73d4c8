// The default export serves every workflow type, so a run's type is its flow's name.
export { runFlow as default } from './run/run-flow';
export { runAgent as 'tenuto:agent' } from './agent/run-agent';
export { deliverNotice as 'tenuto:notify' } from './notify/deliver';
export { watchForSkips as 'tenuto:skips' } from './notify/skips';
export { keepQueue as 'tenuto:queue' } from './queue/queue';
export { runUserActivity as 'tenuto:activity' } from './user-activity';

// Temporal looks a type up in these exports, and a flow may well be called `constructor`.
Object.setPrototypeOf(exports, null);
