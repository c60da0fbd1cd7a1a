//! An output appears whole or not at all, and nothing else is left behind.

use crate::shell::{can, run};

#[test]
fn a_signal_while_writing_leaves_the_folder_as_it_was() {
    // Once the FIFO is open the first output is complete, and the second cannot be.
    run(r#"mkfifo fifo; echo earlier > a.npy; set -m
        for signal in INT TERM KILL; do
          env --default-signal "$linsat" run p.mlir --interpret --output a.npy --output fifo &
          exec 3< fifo
          kill -$signal $!; status=0; wait $! || status=$?
          exec 3<&-
          [[ $(kill -l $status) == $signal && $(< a.npy) == earlier ]]
          lists a.npy fifo p.mlir small.mlir
        done"#);
}

#[test]
fn a_signal_while_linking_leaves_no_temporary_file() {
    run(r#"mkdir tmp; mkfifo started; set -m
        echo 'echo > started; exec sleep 100' > cc
        TMPDIR=$PWD/tmp CC="sh cc" env --default-signal "$linsat" compile small.mlir --emit shared -o a.so &
        read < started
        [[ $(ls -A tmp) ]]
        kill -INT -$!; wait $! || true
        while [[ $(ls -A tmp) ]]; do sleep 0.01; done
        lists cc p.mlir small.mlir started tmp"#);
}

#[test]
fn a_full_disk_keeps_every_earlier_file() {
    run(r#""$linsat" egraph small.mlir -o g.json; echo earlier | tee a b c > /dev/null
        too_large() { fails "File too large" limited -f "$1" "$linsat" "${@:2}"; }
        too_large 8 opt p.mlir --report a -o b
        too_large 8 run p.mlir --interpret --output a --output b --report c
        too_large 8 compile p.mlir --emit llvm --report a --header b -o c
        too_large 8 explore small.mlir --report a -o b --dot c
        too_large 0 equiv small.mlir small.mlir --report a
        too_large 0 egraph small.mlir -o a
        too_large 0 extract g.json --report a --csv b --svg c
        fails "No space left" "$linsat" opt p.mlir --report a -o /dev/full
        fails "No space left" sh -c '"$linsat" opt p.mlir --report a > /dev/full'
        [[ $(sort -u a b c) == earlier ]]
        lists a b c g.json p.mlir small.mlir"#);
}

#[test]
fn a_closed_pipe_loses_neither_the_files_nor_the_answer() {
    run(r#""$linsat" opt p.mlir --report a.json | head -c 1
        "$linsat" run p.mlir --interpret --output b.npy --output - | head -c 1
        mkfifo fifo; exec 3<> fifo 4> fifo 3<&-
        "$linsat" egraph small.mlir -o g.json
        "$linsat" extract g.json --csv - --report c.json >&4 2>&4
        sed s/mulf/addf/ small.mlir > other.mlir
        status=0; "$linsat" equiv small.mlir other.mlir --report - >&4 2>&4 || status=$?
        [[ $status == 1 ]]
        lists a.json b.npy c.json fifo g.json other.mlir p.mlir small.mlir"#);
}

#[test]
fn what_is_read_only_is_refused() {
    if can("humbly true") {
        run(r#"mkdir folder; echo earlier | tee file folder/file; chmod a-w file folder
            fails "Permission denied" humbly "$linsat" opt small.mlir --report r.json -o file
            fails "cannot create a file in" humbly "$linsat" opt small.mlir -o folder/file
            chmod u+w folder
            [[ $(sort -u file folder/file) == earlier ]]
            lists file folder p.mlir small.mlir"#);
    }
}

#[test]
fn links_stay_links_and_files_keep_their_mode() {
    run(r#""$linsat" opt p.mlir > expected; umask 027; chmod 604 p.mlir
        mkdir folder; ln -s ../new folder/dangling; ln -s p.mlir link
        "$linsat" opt p.mlir -o folder/dangling
        "$linsat" opt p.mlir -o link
        cmp expected new; cmp expected p.mlir
        [[ -L folder/dangling && -L link && $(stat -c %a new p.mlir | xargs) == "640 604" ]]
        if chown 1:2 new; then
          "$linsat" opt small.mlir -o new
          [[ $(stat -c %u:%g new) == 1:2 ]]
        fi"#);
}

#[test]
fn only_a_program_replaces_the_input() {
    run(r#"cp small.mlir earlier; ln -s small.mlir link; "$linsat" egraph small.mlir -o g.json
        refused() { fails "it is an input" "$linsat" "$@"; }
        refused opt small.mlir --report small.mlir
        refused compile small.mlir --emit llvm -o link
        refused run link --interpret --output small.mlir
        refused explore small.mlir -o small.mlir
        refused egraph small.mlir -o small.mlir
        refused extract g.json --report g.json
        refused opt - --report small.mlir < small.mlir
        cmp small.mlir earlier"#);
}

#[test]
fn no_output_replaces_rules_and_only_an_array_replaces_an_array() {
    run(r#"echo ';; none' | tee earlier > my.rules
        echo 'func.func @f(%x: f32) -> f32 { return %x : f32 }' > same.mlir
        "$linsat" run same.mlir --interpret --output x.npy; cp x.npy y.npy
        refused() { fails "it is an input" "$linsat" "$@"; }
        refused opt small.mlir --rules my.rules -o my.rules
        refused equiv small.mlir small.mlir --rules my.rules --report my.rules
        refused run same.mlir --interpret --input x.npy --report x.npy
        "$linsat" run same.mlir --interpret --input x.npy --output x.npy
        cmp my.rules earlier; cmp x.npy y.npy"#);
}

#[test]
fn a_descriptor_is_written_where_the_shell_left_it() {
    run(r#"{ echo before; "$linsat" opt small.mlir; echo after; } > expected
        { echo before; "$linsat" opt small.mlir -o /dev/stdout; echo after; } > found
        cmp expected found
        echo before > found; "$linsat" opt small.mlir -o /dev/fd/3 3>> found; echo after >> found
        cmp expected found"#);
}

#[test]
fn a_path_that_cannot_be_a_file_is_refused_before_any_is_written() {
    run(r#"ln -s loop loop; ln -s . here
        refused() { fails "$1" "$linsat" opt small.mlir --report r.json -o "$2"; }
        refused "symbolic links" loop
        refused "a folder" new/
        refused "directory" .
        refused "too long" "$(printf %0300d 0)"
        refused "two outputs" here/r.json
        lists here loop p.mlir small.mlir"#);
}
