// The SDK takes a stack trace for every promise, which would be most of a step's time in the workflow. The
// interpreter's stack says nothing about a flow. This is preloaded, because the sandbox then freezes `Error`.
Error.stackTraceLimit = 0;

export {};
