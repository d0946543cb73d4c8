import type { SourceFile } from '../../dsl';
import { UsageError } from '../../project/errors';
import { filesIn } from '../../project/folders';
import { isFlowFile } from '../../project/locations';
import type { UnsavedFiles } from '../../project/text-files';
import type { Workspace } from '../../project/workspace';
import { subjectOf } from '../flow-tests/load';
import { type Buffers, isInside } from './buffers';
import { Inspection, isTestFile, Surroundings } from './inspection';

export type OpenWorkspace = (options: { cwd: string }) => Workspace;

const FLOWS_AND_TESTS = [
  '**/*.flow',
  '**/*.flow.test',
  '**/.tenuto/flows/**/*.flow{,.test}',
  '**/.claude/workflows/*.flow',
];

/** The flows around the editor at one moment. It reads and compiles each file once. */
export class Project {
  private readonly byCwd = new Map<string, Surroundings>();
  private readonly inspections = new Map<string, Inspection>();

  constructor(
    readonly buffers: Buffers,
    private readonly openWorkspace: OpenWorkspace,
    private readonly unsaved: UnsavedFiles = buffers.texts,
  ) {}

  /** As it would be with these files changed. */
  with(changed: UnsavedFiles): Project {
    return new Project(this.buffers, this.openWorkspace, new Map([...this.unsaved, ...changed]));
  }

  around(path: string): Surroundings {
    const cwd = this.buffers.cwdOf(path);
    const surroundings = this.byCwd.get(cwd) ?? new Surroundings(this.openWorkspace({ cwd }), this.unsaved);
    this.byCwd.set(cwd, surroundings);
    return surroundings;
  }

  inspect(path: string): Inspection {
    let inspection = this.inspections.get(path);
    if (!inspection) {
      const surroundings = this.around(path);
      inspection = new Inspection(surroundings.read(path), surroundings);
      this.inspections.set(path, inspection);
    }
    return inspection;
  }

  /** The tests that name this flow. */
  testsOf(path: string): string[] {
    const surroundings = this.around(path);
    const tests = this.filesAround(path).filter((one) => isTestFile(one.path));
    return tests.flatMap((test) => {
      const subject = subjectOf(test.file, surroundings.lookup);
      return subject !== undefined && surroundings.pathOf(subject) === path ? test.path : [];
    });
  }

  /** The flows and tests in the project of this file, and those that are open. A file that is no text is left out. */
  filesAround(path: string): (SourceFile & { path: string })[] {
    const surroundings = this.around(path);
    const { project } = surroundings.workspace;
    const open = [...this.unsaved.keys()].filter((one) => isFlowOrTest(one) && isInside(one, project));
    const paths = new Set([path, ...open, ...filesIn(project, FLOWS_AND_TESTS).filter(isFlowOrTest)]);
    return [...paths].flatMap((one) => {
      try {
        return { ...surroundings.read(one), path: one };
      } catch (error) {
        if (error instanceof UsageError) return [];
        throw error;
      }
    });
  }
}

export function isFlowOrTest(path: string): boolean {
  return isFlowFile(path) || isTestFile(path);
}
