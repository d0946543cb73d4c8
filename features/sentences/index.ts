import { join } from 'node:path';
import type { Presentation } from '../../protocol/schemas';

// `tenuto do` and `tenuto create` are flows. They are started by path, so no flow of a project can take their place.

interface CommandFlow {
  path: string;
  presentation: Presentation;
}

export const DO_FLOW: CommandFlow = {
  path: join(__dirname, 'flows', 'do.flow'),
  presentation: { quiet: true, transient: true },
};

export const CREATE_FLOW: CommandFlow = {
  path: join(__dirname, 'flows', 'create.flow'),
  presentation: { quiet: true },
};
