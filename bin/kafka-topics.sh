#!/bin/sh
. "$(dirname "$(readlink -f "$0")")/launcher.sh"

# Tutorials write --partition, which the tool once took as short for --partitions.
for word; do
  case $word in
    --partition | --partition=*) word=--partitions${word#--partition} ;;
  esac
  set -- "$@" "$word"
  shift
done
run_tool TopicCommand "$@"
