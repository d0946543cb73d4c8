import koffi from 'koffi';

type Call = (...args: unknown[]) => unknown;

/** A function of Linux's C library. It is looked up at its first call, so its module loads on any system. */
export function libcFunction(signature: string): Call {
  let call: Call | undefined;
  return (...args) => (call ??= koffi.load('libc.so.6').func(signature) as Call)(...args);
}
