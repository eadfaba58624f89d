# What the scripts in this directory share: finding Java, building when needed, and the JVM's flags.
# shellcheck shell=sh

home=$(dirname "$(dirname "$(readlink -f "$0")")")
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
classes=

# In the C locale Java cannot name a file that is not ASCII, and would use some other directory.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) export LC_ALL=C.UTF-8 ;;
esac

fail() {
  printf '%s\n' "$1" >&2
  exit 1
}

# jar_of MODULE: sets jar, and project to its Maven project. The archive has its jars at the top.
jar_of() {
  project=$1
  [ "$1" != server ] || project=server/cli
  jar=$home/odradek-$1.jar
  [ -f "$jar" ] || jar=$home/$project/target/odradek-$1.jar
}

# is_built MODULE: its jar is there and, in a checkout, nothing that goes into it is newer.
is_built() (
  jar_of "$1"
  cd "$home" && [ -f "$jar" ] || exit 1
  [ -f pom.xml ] || exit 0
  case $1 in
    server) set -- platform codec-generator protocol log metadata replica coordinator server/* web/* lab ;;
  esac
  for module; do
    set -- "$@" "$module/pom.xml" "$module/src/main"
    shift
  done
  [ -z "$(find pom.xml "$@" -newer "$jar" 2>/dev/null | head -n 1)" ]
)

# build MODULE: one build at a time, as a broker and a tool are often first started together.
build() (
  command -v mvn >/dev/null ||
    fail "Odradek has to be built, but mvn is not on the PATH. Install Maven 3.8 or later."
  cd "$home" && mkdir -p target ||
    fail "Odradek has to be built, but $home is not writable. Build it as its owner."
  lock=target/build.lock
  until ln -s $$ $lock 2>/dev/null; do
    kill -0 "$(readlink $lock)" 2>/dev/null || rm -f $lock
    [ -w target ] || fail "Odradek has to be built, but $home is not writable. Build it as its owner."
    sleep 1
  done
  trap 'rm -f $lock' EXIT
  is_built "$1" && exit
  echo "Building Odradek's $1 with Maven. This happens on first use, and when sources change." >&2
  jar_of "$1"
  # A broker that is running keeps reading the old jars, as long as they are not written over.
  rm -rf "$project/target/odradek-$1.jar" "$project/target/lib"
  mvn --batch-mode -Dquick -Dmaven.test.skip --projects "$project" --also-make package \
    </dev/null >"target/build-$1.log" 2>&1 || {
    grep -m 10 -F '[ERROR]' "target/build-$1.log" >&2
    fail "The build failed. It needs a JDK 17 or later; see $home/target/build-$1.log."
  }
)

# prepare MODULE
prepare() {
  command -v "$java" >/dev/null ||
    fail "Cannot find $java. Install Java 17 or later, or point JAVA_HOME at one."
  is_built "$1" || build "$1" || exit
  jar_of "$1"
}

# run_java MODULE FLAGS CLASS ARGUMENTS...
run_java() {
  prepare "$1"
  shift
  become_java "$@"
}

# become_java FLAGS CLASS ARGUMENTS...: so that signals reach the JVM. It runs the jar that was prepared.
become_java() {
  flags=$1
  shift
  heap=${KAFKA_HEAP_OPTS:--Xms32m -Xmx512m}
  case "$heap ${KAFKA_OPTS-} ${JAVA_TOOL_OPTIONS-} ${JDK_JAVA_OPTIONS-}" in
    *-XX:+Use*GC*) ;;
    *) flags="-XX:+UseSerialGC $flags" ;;
  esac
  set -f
  # The JVM passes over an archive of classes that does not fit, and need not say so.
  # shellcheck disable=SC2086 # Each of these holds several words.
  exec "$java" --enable-native-access=ALL-UNNAMED $flags $heap ${KAFKA_OPTS-} \
    ${classes:+"-XX:SharedArchiveFile=$classes" -Xlog:cds*=off} "-Dodradek.bin=$home/bin" -cp "$jar" "$@"
}

# Netty would search the network interfaces for an id that only its own logs use. With less inlining
# the compiler takes a third of the CPU, and its code is as fast.
broker_flags="
  -XX:FreqInlineSize=50
  -XX:InlineSmallCode=1000
  -Dio.netty.machineId=02:00:00:00:00:01
  -Dio.netty.processId=$$
  -Dio.netty.leakDetection.level=disabled
  -Dio.netty.jfr.enabled=false"

# archive_classes FILE: has the JVM save the classes that a broker loads, which halves its next starts.
archive_classes() (
  jar_of server
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  # shellcheck disable=SC2086 # It holds several words.
  nice "$java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -Xmx512m -XX:TieredStopAtLevel=1 $broker_flags \
    "-XX:ArchiveClassesAtExit=$1.$$" -cp "$jar" dev.odradek.server.cli.CdsTrainingRun && mv -f "$1.$$" "$1"
)

# find_classes: sets classes to the archive for this Java and this jar, and has one made if there is none.
find_classes() {
  classes=$home/odradek-server.jsa
  [ ! -f "$classes" ] || return 0
  cache=${XDG_CACHE_HOME:-${HOME-}/.cache}/odradek
  classes=$(LC_ALL=C ls -lLi "$(command -v "$java")" "$jar" | cksum)
  classes=$cache/${classes%% *}.jsa
  # shellcheck disable=SC2012,SC3013 # The names are numbers, and every sh knows -nt.
  [ "$classes" -nt "$jar" ] || (
    # The empty file keeps other starts from trying too. Only the latest four are kept.
    mkdir -p "$cache" && cd "$cache" && rm -f "$classes" && touch "$classes" || exit
    ls -t | tail -n +5 | xargs rm -f
    archive_classes "$classes" &
  ) </dev/null >/dev/null 2>&1
}

# run_broker CLASS ARGUMENTS...
run_broker() {
  class=dev.odradek.server.cli.$1
  shift
  prepare server
  case "${KAFKA_OPTS-} ${JAVA_TOOL_OPTIONS-} ${JDK_JAVA_OPTIONS-}" in
    *-Xshare* | *-XX:SharedArchiveFile* | *-XX:ArchiveClasses* | *-XX:AOT*) classes= ;;
    *) find_classes ;;
  esac
  [ -s "$classes" ] || classes=
  # Up to the default heap's size Netty saves memory, by pooling no buffer as large as one read.
  [ -n "${KAFKA_HEAP_OPTS-}" ] || broker_flags="$broker_flags -Dio.netty.allocator.lowMemory=false"
  become_java "$broker_flags" "$class" "$@"
}

# run_tool CLASS ARGUMENTS...: one of Apache Kafka's tools, with two flags that they no longer know.
run_tool() {
  class=org.apache.kafka.tools.$1
  shift
  flag=
  for word; do
    shift
    case $flag:$word in
      --zookeeper:* | *:--zookeeper=*)
        brokers=$(run_broker FindBrokers "${word#--zookeeper=}") || exit
        set -- "$@" --bootstrap-server "$brokers"
        ;;
      *:--zookeeper) ;;
      *:--broker-list | *:--broker-list=*) set -- "$@" "--bootstrap-server${word#--broker-list}" ;;
      *) set -- "$@" "$word" ;;
    esac
    flag=$word
  done
  [ "$flag" != --zookeeper ] || fail "--zookeeper needs a value, such as localhost:2181."
  run_java tools "" "$class" "$@"
}

# run_daemon NAME READY SCRIPT ARGUMENTS...: returns once a line of its log matches READY, so that a
# script can go straight on, or see why it cannot.
run_daemon() {
  log_dir=${LOG_DIR:-$home/logs}
  [ -n "${LOG_DIR-}" ] || [ -w "$home" ] || [ -w "$log_dir" ] || log_dir=$(mktemp -d)
  log=$log_dir/$1-$(date +%Y%m%d-%H%M%S)-$$.log
  ready=$2
  script=$home/bin/$3
  shift 3
  { mkdir -p "$log_dir" && touch "$log"; } 2>/dev/null ||
    fail "Cannot write a log in $log_dir. Point LOG_DIR at a writable directory."
  nohup sh "$script" "$@" </dev/null >"$log" 2>&1 &
  daemon=$!
  until grep -q "$ready" "$log"; do
    if ! kill -0 $daemon 2>/dev/null; then
      tail -n 50 "$log" >&2
      wait $daemon
      exit
    fi
    sleep 0.1
  done
}

# processes MODULE CLASS: the ids of those that run from this directory, with a class that starts so.
processes() {
  jar_of "$1"
  ps -A -ww -o pid= -o args= | while read -r pid command; do
    case $command in
      *.CdsTrainingRun) ;;
      *" -cp $jar $2"*) echo "$pid" ;;
    esac
  done
}

# stop_all WHAT MODULE CLASS
stop_all() {
  pids=$(processes "$2" "$3")
  [ -n "$pids" ] || fail "No $1 that was started from $home/bin is running."
  # shellcheck disable=SC2086 # There may be several.
  kill -s "${SIGNAL:-TERM}" $pids || exit
  tenths=0
  while [ -n "$(processes "$2" "$3")" ]; do
    [ $((tenths += 1)) -le 1200 ] || fail "A $1 is still stopping after two minutes. See its log."
    sleep 0.1
  done
}
