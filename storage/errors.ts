/** Something stored cannot be read or written. The message is complete, so it stands in for the stack. */
export class StorageError extends Error {
  override readonly name = 'StorageError';

  constructor(message: string) {
    super(message);
    this.stack = message;
  }

  /** The SDK wraps what a codec or a storage driver throws. */
  static behind(error: unknown): StorageError | undefined {
    if (error instanceof StorageError) return error;
    return error instanceof Error ? StorageError.behind(error.cause) : undefined;
  }
}
