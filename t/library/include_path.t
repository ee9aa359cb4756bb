#!/usr/bin/env corella
# A compiler written in PIR finds an include file by joining its name to each folder in the path.

.include 'iglobals.pasm'
.include 'libpaths.pasm'

.sub main :main
    .include 'test_more.pir'
    .local pmc folders, file
    $P0 = getinterp
    $P0 = $P0[.IGLOBALS_LIB_PATHS]
    $P0 = $P0[.PARROT_LIB_PATH_INCLUDE]
    folders = iter $P0
    file = new 'FileHandle'
    push_eh next_folder
  next_folder:
    unless folders goto searched
    $S0 = shift folders
    $S0 .= 'stdio.pasm'
    file.'open'($S0, 'r')
  searched:
    pop_eh
    $S0 = file.'readall'()
    substring($S0, '.macro_const PIO_STDOUT_FILENO', 'a bundled file can be opened and read')
    done_testing()
.end
