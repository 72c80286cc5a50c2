# A reader such as `head` or `grep -q`. The rest of its input is read too, so that the writer ends by
# itself and not of a broken pipe, which Python, Node and Rust report as an ordinary failure.
pact_read() {
  "$@" || return
  timeout 10 head -c 16777216 > /dev/null 2>&1 || :
}

# A grep whose lines are counted. None is a count like any other.
pact_count() {
  "$@" || [ $? = 1 ]
}

# After each command of a check that tolerates failed tests, with its status. A runner's failure does not
# stop the rest, and any other command's is marked, so that it is not taken for the runner's.
pact_ended() {
  pact_before=$pact_reports pact_reports=$(command -p ls "$PACT_REPORT")
  [ "$1" = 0 ] && return
  pact_status=$1
  [ "$pact_reports" != "$pact_before" ] && return
  [ -n "$pact_reports" ] && : > "$PACT_REPORT/other-failed"
  exit "$1"
}
