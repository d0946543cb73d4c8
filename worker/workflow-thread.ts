// Node loads this first in each of the worker's threads. In the one that runs workflows, it turns off two things that
// take most of a workflow task's time, and that the SDK has no option for.
import v8 from 'node:v8';
import { type Context, type RunningScriptOptions, Script } from 'node:vm';
import { isMainThread } from 'node:worker_threads';

if (!isMainThread) {
  // The SDK's hook records a stack trace for each promise. The interpreter's stack says nothing about a flow. Node's
  // own hooks carry the scopes of cancellation, and use the object that stands here, so that is left as it is.
  Object.assign(v8, { promiseHooks: { ...v8.promiseHooks, createHook: () => () => undefined } });

  // Node starts a thread to time each call into a workflow, and aborts the process if that time runs out. A worker
  // that was frozen, or a machine that slept, looks just like that.
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with its script
  const { runInContext } = Script.prototype;
  Script.prototype.runInContext = function (context: Context, options?: RunningScriptOptions): unknown {
    return runInContext.call(this, context, { ...options, timeout: undefined });
  };
}
