import { bashOf, type Job } from '../jobs/job';
import { FD } from '../jobs/supervisor';

/** A command that lasts longer gets its launcher. Its first connection waits for that. */
const LAUNCHER_AFTER_SECONDS = 0.1;

/** In the sandbox: the command starts only once the proxy's port is open. Its stderr comes as descriptor 5. */
const PRELUDE = 'read -r __open <&4 && echo began >&6 || exit; exec "$@" 4<&- 6>&- 2>&5 5>&-';

/**
 * Starts bubblewrap with no Node process, since most commands are over before one would have loaded. The job host opens
 * the proxy's port. If the command never begins, for whatever reason, the launcher starts it afresh.
 *
 * Bubblewrap says on descriptor 3 which process is the sandbox, and then nothing until that has ended. It dies with this
 * script, so a command does not outlive a launcher that fails.
 */
const SCRIPT = `
node=$1 launcher=$2 confinement=$3 program=$4
shift 4
shopt -s lastpipe
trap : PIPE
exec 7>&1
(
  exec -c "$program" --args ${FD.options} --json-status-fd 3 /bin/sh -c '${PRELUDE}' sh "$@" \\
    3>&1 6>&1 >&7 5>&2 2> /dev/null 4<&${FD.gate} 7>&- ${FD.gate}>&- ${FD.listener}>&-
) | {
  read -r sandbox && echo "$sandbox" >&${FD.gate} 2> /dev/null && read -r word
  if [ "$word" = began ]; then
    read -r -t ${LAUNCHER_AFTER_SECONDS} _
    [ $? -le 128 ] || "$node" "$launcher" "$confinement" "$sandbox" >&7 || exit
  fi
}
code=$PIPESTATUS
[ "$word" != began ] || exit $code
exec "$node" "$launcher" "$confinement" 7>&- ${FD.options}>&- ${FD.gate}>&- ${FD.listener}>&-
`;

/** `job` runs the launcher. */
export function startedQuickly(job: Job, sandbox: NonNullable<Job['sandbox']>, command: string[]): Job {
  return {
    ...job,
    sandbox,
    argv: [bashOf(job.env), '--norc', '-c', SCRIPT, 'tenuto-sandbox', ...job.argv, ...command],
  };
}
