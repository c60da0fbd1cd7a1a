#!/usr/bin/env bash
# Prints runtime.ll: runtime.c as LLVM IR that names no target, and that LLVM 20 can read too.
set -euo pipefail
echo '; Written by generate.sh from runtime.c.'
clang-22 -std=c23 -Wall -Werror --target=x86_64-linux-gnu -ffreestanding -fno-pic -O0 \
  -Xclang -disable-O0-optnone -S -emit-llvm -o - -x c - <"$(dirname "$0")/runtime.c" |
  opt-22 -S -passes='sroa,early-cse,simplifycfg' |
  sed -E -e '/^(;|!|source_filename|target|attributes|$)/d' -e '/^(declare .*)?@rt_\w+(\(| = external)/d' \
    -e 's/ +; preds.*//; s/, !llvm.loop ![0-9]+//; s/ #[0-9]+//; s/ (dso_local|noundef|captures\(none\))//g' \
    -e 's/^define (internal )?(.*) \{$/define internal \2 nounwind {/; s/@rt_/@linsat./g'
