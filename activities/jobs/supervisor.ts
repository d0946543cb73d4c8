/**
 * The bash script that looks after one job. It holds the job's lock on descriptor 3 for as long as it lives.
 * It is bash because a second Node process would cost each command 40 ms.
 *
 * Arguments: the spool, the deadline in seconds (0 for none), then the program and its arguments.
 */
export const SUPERVISOR = `
spool=$1 seconds=$2
shift 2
: > "$spool/started"
# A step or run that is being ended leaves this mark before it looks for processes.
[ -e "$spool/../ended" ] || [ -e "$spool/../../ended" ] && exit

# Each child gets a process group of its own, so a command's "kill 0" spares the supervisor.
set -m
"$@" < "$spool/stdin" >> "$spool/stdout" 2>> "$spool/stderr" 3>&- &
job=$!
if [ "$seconds" != 0 ]; then
  (command -p sleep "$seconds"; : > "$spool/timed-out"; kill -TERM -- -$job; command -p sleep 2; kill -KILL -- -$job) 3>&- &
  watchdog=$!
fi
wait $job
code=$?
if [ -e "$spool/timed-out" ]; then wait $watchdog; elif [ -n "$watchdog" ]; then kill -- -$watchdog; fi
echo $code > "$spool/exit"
`;
