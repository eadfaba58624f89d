# Drives kcat for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]
set -eu
case $1 in
  create) kcat -L -b "$2" -t "$3" -X allow.auto.create.topics=true ;;
  produce) kcat -P -b "$2" -t "$3" -K = -X "compression.codec=$4" ;;
  consume)
    records=$(kcat -q -b "$2" -G "$4" -c "$5" -X auto.offset.reset=earliest -Z -f '%k=%s\n' "$3")
    printf '%s\n' "$records" | sed 's/=NULL$//'
    ;;
esac
