// The package is held at 1.5.0, which has no types. 1.6.0 has them, and crashes Node 20 when it is loaded.
declare module 'fs-native-extensions' {
  export function tryLock(fd: number, options?: { shared?: boolean }): boolean;
}
