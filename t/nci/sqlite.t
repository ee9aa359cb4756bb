#!/usr/bin/env corella
# A table in the system's SQLite, through its callbacks and through its statements.

.include 'datatypes.pasm'

.sub main :main
    .include 'test_more.pir'
    .local pmc library, database, execute, statement, rows
    library = loadlib 'libsqlite3.so.0'
    if library goto found
    skip_all('SQLite is not installed')
    exit 0
  found:
    $P0 = new 'FixedIntegerArray', 3
    $P0[0] = .DATATYPE_INT
    $P0[1] = .DATATYPE_CSTR
    $I9 = .DATATYPE_PTR | .DATATYPE_REF_FLAG
    $P0[2] = $I9
    $P0 = dlfunc library, 'sqlite3_open', $P0
    ($I0, database) = $P0(':memory:', $P9)
    is($I0, 0, 'a database opens')

    execute = dlfunc library, 'sqlite3_exec', 'iptpPp'
    $S0 = utf8:"create table birds (name, count); insert into birds values ('galah', 3), ('k\x{101}k\x{101}', 5)"
    $I0 = execute(database, $S0, $P9, $P9, $P9)
    is($I0, 0, 'a table is made')
    rows = new 'ResizableStringArray'
    $P0 = get_global 'add_row'
    $P0 = new_callback $P0, rows, 'iUipp'
    execute(database, 'select name from birds order by count desc', $P0, rows, $P9)
    $S0 = join ' ', rows
    is($S0, utf8:"k\x{101}k\x{101} galah", 'a callback gets each row')

    $P0 = dlfunc library, 'sqlite3_prepare_v2', [.DATATYPE_INT; .DATATYPE_PTR; .DATATYPE_CSTR; .DATATYPE_INT; $I9; .DATATYPE_PTR]
    ($I0, statement) = $P0(database, 'select sum(count) * ? from birds', -1, $P9, $P9)
    $P0 = dlfunc library, 'sqlite3_bind_double', 'ipid'
    $P0(statement, 1, 0.5)
    $P0 = dlfunc library, 'sqlite3_step', 'ip'
    $P0(statement)
    $P0 = dlfunc library, 'sqlite3_column_double', 'dpi'
    $N0 = $P0(statement, 0)
    is($N0, 4.0, 'a statement takes and gives a double')
    $P0 = dlfunc library, 'sqlite3_finalize', 'ip'
    $P0(statement)
    $P0 = dlfunc library, 'sqlite3_close', 'ip'
    $I0 = $P0(database)
    is($I0, 0, 'it closes')
    done_testing()
.end

.sub add_row
    .param pmc rows
    .param int count
    .param pmc texts
    .param pmc names
    $P0 = new 'StructView', [.DATATYPE_STRUCT; 1; .DATATYPE_CSTR]
    $S0 = $P0[texts; 0]
    push rows, $S0
    .return (0)
.end
