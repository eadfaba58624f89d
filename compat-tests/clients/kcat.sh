# Drives kcat for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]
set -eu
[ -z "${CA_FILE-}" ] || kcat() {
  command kcat -X security.protocol=SASL_SSL -X "ssl.ca.location=$CA_FILE" -X sasl.mechanism=SCRAM-SHA-512 \
    -X "sasl.username=$LOGIN_USER" -X "sasl.password=$LOGIN_PASSWORD" "$@"
}
case $1 in
  create) kcat -L -b "$2" -t "$3" -X allow.auto.create.topics=true ;;
  produce) kcat -P -b "$2" -t "$3" -K = -X "compression.codec=$4" ;;
  pause)
    # kcat reads its input in blocks, so empty lines, which it skips, push the first record through.
    {
      echo a=1
      yes '' | head -n 4096
      kcat -C -q -b "$2" -t "$3" -c 1 -f 'delivered\n' >&2
      cat
      echo b=1
    } | kcat -P -b "$2" -t "$3" -K = -X enable.idempotence=true -X linger.ms=0
    ;;
  consume)
    records=$(kcat -q -b "$2" -G "$4" -c "$5" -X auto.offset.reset=earliest -Z -f '%k=%s\n' "$3")
    printf '%s\n' "$records" | sed 's/=NULL$//'
    ;;
esac
