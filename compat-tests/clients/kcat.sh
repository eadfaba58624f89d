# Drives kcat for OtherLanguagesTest: VERB ADDRESS TOPIC [CODEC | GROUP COUNT]
set -eu
[ -z "${CA_FILE-}" ] || kcat() {
  command kcat -X security.protocol=SASL_SSL -X "ssl.ca.location=$CA_FILE" -X sasl.mechanism=SCRAM-SHA-512 \
    -X "sasl.username=$LOGIN_USER" -X "sasl.password=$LOGIN_PASSWORD" "$@"
}
case $1 in
  create) kcat -L -b "$2" -t "$3" -X allow.auto.create.topics=true ;;
  produce) kcat -P -b "$2" -t "$3" -K = -X "compression.codec=$4" ;;
  consume)
    records=$(kcat -q -b "$2" -G "$4" -c "$5" -X auto.offset.reset=earliest -Z -f '%k=%s\n' "$3")
    printf '%s\n' "$records" | sed 's/=NULL$//'
    ;;
esac
