# What ./klaim and an archive's bin/klaim share. They set $app, the folder of klaim.jar, and then source this.
# shellcheck shell=sh disable=SC2154

fail() {
  printf 'klaim: %s\n' "$1" >&2
  exit 1
}

java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") && [ -x "$java" ] ||
  fail "no java in ${JAVA_HOME:-PATH}; install a JDK 17 or newer, or set JAVA_HOME to one"

# The JVM decodes arguments and file names by the locale, and in the C locale it would lose all but ASCII.
case $(locale charmap 2>/dev/null) in
  '' | ANSI_X3.4-1968 | *ASCII) export LC_ALL=C.UTF-8 ;;
esac

# Without this the driver unpacks its native library at each start, and `kill -9` leaves the copy behind.
unpack_sqlite() {
  driver=$(find "$app/lib" -name 'sqlite-jdbc-*.jar' | sort | tail -n 1)
  native=org/sqlite/native/$("$java" -cp "$driver" org.sqlite.util.OSInfo)
  "${JAVA_HOME:+$JAVA_HOME/bin/}jar" xf "$driver" "$native/" && mv "$native" "$app/cache/native"
}

# Archives the classes that a small run loads, parsed and verified, which halves the time to start.
archive_classes() {
  echo 'newloc(a : sql). newloc(b : sql). in(!x, !y)@a. out(x)@b' >sample.klaim &&
    echo '["x", 1]' >a.jsonl &&
    "$java" -XX:DumpLoadedClassList=classes -XX:TieredStopAtLevel=1 -jar "$app/klaim.jar" \
      run sample.klaim --store sample.db --drain --load a=a.jsonl --print b &&
    "$java" -Xshare:dump -XX:SharedClassListFile=classes -XX:SharedArchiveFile=classes.jsa -cp "$app/klaim.jar" &&
    mv classes.jsa "$app/cache"
}

# Fills $app/cache. It only saves time, so the tool runs without it, and each part appears whole or not at all.
warm_up() {
  mkdir -p "$app/cache/work" && (
    cd "$app/cache/work" || exit
    unpack_sqlite || true
    archive_classes || true
  )
  rm -rf "$app/cache/work"
}

launch() {
  [ -t 1 ] && out_is_terminal=true || out_is_terminal=false
  [ -t 2 ] && err_is_terminal=true || err_is_terminal=false

  # The JVM refuses two collectors, so the user's choice replaces ours.
  case ${KLAIM_JAVA_OPTS:-} in
    *-XX:+Use*GC*) collector= ;;
    *) collector=-XX:+UseSerialGC ;;
  esac

  # Left alone, the JIT compiler copies the whole interpreter into each of its methods. That keeps a core busy for the first
  # seconds of a run, and makes nothing quicker afterwards.
  inlining='-XX:FreqInlineSize=120 -XX:InlineSmallCode=1000 -XX:CompileCommand=quiet'
  for class in interpreter.Interpreter interpreter.Actions interpreter.Waits interpreter.ServiceCalls \
    history.HistoryRecorder transaction.TransactionCache; do
    inlining="$inlining -XX:CompileCommand=dontinline,io.klaimflow.runtime.$class::*"
  done

  # The JVM's own warnings would go to standard output, and its counters to a file that `kill -9` leaves behind.
  # Storm's queues use sun.misc.Unsafe. The flag that allows it would stop Java 17, so this sets the property behind that flag.
  set -f
  # shellcheck disable=SC2086 # The options are meant to be split into words.
  exec "$java" $collector $inlining -Xlog:disable -XX:-UsePerfData -XX:SharedArchiveFile="$app/cache/classes.jsa" \
    -Dorg.sqlite.lib.path="$app/cache/native" -Dsun.misc.unsafe.memory.access=allow \
    -Dklaim.terminal.out=$out_is_terminal -Dklaim.terminal.err=$err_is_terminal \
    ${KLAIM_JAVA_OPTS:-} -jar "$app/klaim.jar" "$@"
}
