/** A supervisor's name in the process table, followed by `:` and its spool's. */
export const SUPERVISOR_NAME = 'tenuto-job';

/** The descriptors that a supervisor starts with. */
export const FD = {
  jobLock: 3,
  copyLock: 4,
  line: 5,
  // On Linux: both ends of a pipe for each of the job's streams.
  stdout: 6,
  stderr: 7,
  stdoutEnd: 10,
  stderrEnd: 11,
  // These are for a job that starts a sandbox, and are passed on to it.
  options: 12,
  gate: 13,
  listener: 14,
};

/** On a supervisor's line: what it says when its job has ended, and what it is told if nothing is left of that. */
export const ENDED = 'ended\n';
export const ALONE = 'alone\n';

const END_BYTES = 64 * 1024;
/** A job that ends within this time, and has said less than this, needs no copiers. */
const BRIEF = { seconds: 0.1, bytes: 512 };
const KILLED_BY_SIGXFSZ = 153;

/**
 * What a supervisor turns into while its job has left something running. On Linux, orphans become its
 * children. It looks twice, since a process may hand over to another during a look.
 */
export const LINGER = `
has_company() {
  kill -0 -- "-\${0##*:}" && return
  for file in /proc/[0-9]*/stat; do
    read -r stat < "$file" || continue
    stat=\${stat##*) }
    case \${stat#* } in "$$ "*) return 0 ;; esac
  done
  return 1
}
while has_company || has_company; do command -p sleep 10; done
`;

/**
 * The script that looks after one job, for bash 3.2 and later. It is bash because a Node process would cost each
 * command 40 ms and 40 MB. It needs neither the worker nor the job host. It holds the job's lock until the
 * exit code is written, and whatever copies the output holds the copy lock.
 *
 * Its names start with two underscores, since it would otherwise change the job's variables of the same names.
 */
export const SUPERVISOR = `
set +euf
__spool=$1 __seconds=$2 __stdout_kb=$3 __stdout_overflow=$4 __stderr_kb=$5 __stdin=$6 __linger=$7 __node=$8 __ender=$9
shift 9
exec 2>&${FD.line}
: > "$__spool/started" || exit
exec 2> /dev/null
# A step or run that is being ended leaves this mark before it looks for processes.
[ -e "$__spool/../ended" ] || [ -e "$__spool/../../ended" ] && exit

__close_all_but() {
  __closing=
  for __fd in /dev/fd/*; do
    case " 0 1 2 * $* " in *" \${__fd##*/} "*) ;; *) __closing="$__closing \${__fd##*/}>&-" ;; esac
  done
  eval "exec $__closing"
}

# Emptying a file works on a full disk too.
__not_whole() { : > "$__spool/whole"; }

# Output goes through pipes, since "> /dev/stderr" would empty a file.
__copy() {
  __close_all_but ${FD.copyLock}
  trap '' TERM
  cd /
  PATH=/bin:/usr/bin:$PATH
  (ulimit -c 0 -f "$2"; exec cat >> "$__spool/$1")
  case $?:$3 in
    0:*) ;;
    ${KILLED_BY_SIGXFSZ}:break) : > "$__spool/over-limit" || __not_whole ;;
    ${KILLED_BY_SIGXFSZ}:skip) { printf '\\n[Only the end of the rest is kept.]\\n'; tail -c ${END_BYTES}; } >> "$__spool/$1" || __not_whole ;;
    *) __not_whole; exec cat > /dev/null ;;
  esac
}

# The copiers are four processes. Before bash 5.2, a read that times out may lose a byte.
__catch_or_copy() {
  local LC_ALL=C __text= __status=0
  if (( BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502 )); then
    IFS= read -r -d '' -n ${BRIEF.bytes} -t ${BRIEF.seconds} -u $4 __text
    __status=$? __end=
    [ $__status != 0 ] || [ \${#__text} = ${BRIEF.bytes} ] || __end='\\0'
    [ "$1$__text$__end" = stderr ] || printf "%s$__end" "$__text" >> "$__spool/$1" || __not_whole
  fi
  if [ $__status != 1 ]; then __copy "$@" <&$4 & fi
}
__has_pipes=true
if [ ! -p /dev/fd/${FD.stdoutEnd} ]; then
  __has_pipes=false
  exec ${FD.stdout}> >(__copy stdout "$__stdout_kb" "$__stdout_overflow")
  exec ${FD.stderr}> >(__copy stderr "$__stderr_kb" skip)
fi

__input=$__spool/stdin
[ "$__stdin" != none ] || __input=/dev/null
if [ "$__stdin" = open ]; then
  command -p mkfifo "$__input.more" "$__input.end" || exit
  exec 8<> "$__input.more" 9<> "$__input.end"
  (__close_all_but 8 9; read -r <&9) &
  exec 8< "$__input.more"
  : > "$__input.ready"
fi

# Each child gets a process group of its own, so a command's "kill 0" spares the supervisor.
set -m
(
  if [ "$__stdin" = open ]; then exec < <(__close_all_but 8; command -p cat "$__input" - <&8); else exec < "$__input"; fi
  exec >&${FD.stdout} 2>&${FD.stderr}
  __close_all_but ${FD.options} ${FD.gate} ${FD.listener}
  exec "$@"
) &
__job=$! __watchdog=
if [ "$__seconds" != 0 ]; then
  (
    __close_all_but
    command -p sleep "$__seconds" || exit
    : > "$__spool/timed-out" || __not_whole
    kill -TERM -- -$__job
    command -p sleep 2
    kill -KILL -- -$__job
  ) &
  __watchdog=$!
fi
# With job control on, a job that is only stopped would end the wait.
set +m
cd /
if $__has_pipes; then
  exec ${FD.stdout}>&- ${FD.stderr}>&- ${FD.options}>&- ${FD.gate}>&- ${FD.listener}>&-
  __catch_or_copy stdout "$__stdout_kb" "$__stdout_overflow" ${FD.stdoutEnd}
  __catch_or_copy stderr "$__stderr_kb" skip ${FD.stderrEnd}
  exec ${FD.copyLock}>&- 8>&- ${FD.stdoutEnd}>&- ${FD.stderrEnd}>&-
else
  __close_all_but ${FD.jobLock} ${FD.line} 9
fi
trap : PIPE
wait $__job
__code=$?
[ -z "$__watchdog" ] || kill -KILL -- -$__watchdog
[ "$__stdin" != open ] || echo >&9
until echo $__code > "$__spool/exit" || [ ! -e "$__spool/started" ]; do command -p sleep 1; done
exec ${FD.jobLock}>&- 9>&-

printf '${ENDED}' >&${FD.line}
[ ! -e "$__spool/timed-out" ] || NODE_OPTIONS= "$__node" "$__ender" "$0:$__job" ${FD.line}>&-
__children=unknown
read -r __children < /proc/$$/task/$$/children
[ -n "$__children" ] || exit 0
read -r __reply <&${FD.line}
[ "$__reply" = ${ALONE.trim()} ] || exec "$BASH" -p -c "$__linger" "$0:$__job" ${FD.line}>&-
`;
