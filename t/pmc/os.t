#!/usr/bin/env corella
# OS and File.

.include 't/text.pir'

.sub main :main
    .include 'test_more.pir'
    .local pmc os, file
    .local string scratch
    scratch = enter_scratch()
    os = new 'OS'
    file = new 'File'
    os.'mkdir'('folder', 0o755)
    $P0 = open utf8:"folder/caf\xe9 1", 'w'
    print $P0, 'abc'
    file.'copy'(utf8:"folder/caf\xe9 1", 'copy')
    $P0 = os.'stat'('copy')
    $I0 = $P0[7]
    is($I0, 3, 'a copy has what was still buffered')
    $P0 = os.'readdir'('folder')
    $P0.'sort'()
    $S0 = join '|', $P0
    is($S0, utf8:".|..|caf\xe9 1", 'readdir')
    os.'symlink'('copy', 'link')
    $S0 = os.'readlink'('link')
    is($S0, 'copy', 'symlink and readlink')
    $I0 = file.'is_link'('link')
    ok($I0, 'is_link')
    .fails({file.'copy'('copy', 'link')}, "copy failed: both paths are the same file: 'copy' to 'link'")
    os.'chmod'('copy', 0o600)
    $I0 = os.'can_execute'('copy')
    nok($I0, 'chmod and can_execute')
    os.'rename'('copy', 'moved')
    $I0 = file.'is_file'('moved')
    ok($I0, 'rename')
    os.'rm'('moved')
    $I0 = os.'exists'('moved')
    nok($I0, 'rm')
    .fails({os.'rm'('folder')}, "rmdir failed: Directory not empty: 'folder'")
    .fails({os.'chdir'('nothing')}, "chdir failed: No such file or directory: 'nothing'")
    .fails({os.'rename'('nothing', 'else')}, "rename failed: No such file or directory: 'nothing' to 'else'")
    remove_scratch(scratch)
    done_testing()
.end
